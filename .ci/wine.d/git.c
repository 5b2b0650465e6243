/* A git.exe that has the machine's own git do the work.
 *
 * Wine can start a Unix program, but cannot give it a pipe or wait for it. So the streams and the
 * exit code travel in files, which git.sh writes beside itself. */

#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <windows.h>

static FILE *open_own(const char *ending, const char *mode) {
    char path[MAX_PATH];
    sprintf(path, "C:\\git\\%lu.%s", GetCurrentProcessId(), ending);
    return fopen(path, mode);
}

static void copy(FILE *from, FILE *to) {
    _setmode(_fileno(from), _O_BINARY);
    _setmode(_fileno(to), _O_BINARY);
    for (int byte; (byte = getc(from)) != EOF;) putc(byte, to);
    fflush(to);
}

int wmain(void) {
    FILE *input = open_own("in", "wb");
    if (GetFileType(GetStdHandle(STD_INPUT_HANDLE)) == FILE_TYPE_PIPE) copy(stdin, input);
    fclose(input);
    /* Process ids come round again. */
    fclose(open_own("code", "w"));

    static wchar_t line[32768];
    swprintf(line, 32768, L"C:\\git\\git.sh %lu %ls", GetCurrentProcessId(), GetCommandLineW());
    STARTUPINFOW startup = {.cb = sizeof startup};
    PROCESS_INFORMATION started;
    if (!CreateProcessW(NULL, line, NULL, NULL, FALSE, 0, NULL, NULL, &startup, &started)) return 127;

    int code;
    for (FILE *file = open_own("code", "r"); fscanf(file, "%d", &code) != 1; rewind(file)) Sleep(5);
    copy(open_own("out", "rb"), stdout);
    copy(open_own("err", "rb"), stderr);
    return code;
}
