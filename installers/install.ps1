<#
.SYNOPSIS
Installs hookctl and the hook programs from a release archive, once its checksum holds.
.PARAMETER From
The URL or folder that has the archive and its .sha256 file, or the archive itself.
.PARAMETER To
Where the programs go.
#>
param(
    # `cargo xtask dist --url URL` fills this in.
    [string]$From='',
    [string]$To=[IO.Path]::Combine($HOME, '.local', 'bin')
)

function Install-Hookctl([string]$From, [string]$To) {
    $ErrorActionPreference = 'Stop'
    $ProgressPreference = 'SilentlyContinue'

    function Get-File([string]$Source, [string]$Path) {
        if ($Source -match '://') {
            Invoke-WebRequest -UseBasicParsing -Uri $Source -OutFile $Path
        } else {
            Copy-Item -LiteralPath $Source -Destination $Path
        }
    }

    if (-not $From) { $From = $PSScriptRoot }
    if (-not $From) { throw 'Say where the archive is, with -From.' }
    $archive = $From
    if ($From -notlike '*.tar.gz') {
        $cpu = if ($env:PROCESSOR_ARCHITECTURE -eq 'ARM64') { 'aarch64' } else { 'x86_64' }
        $archive = "$($From.TrimEnd('/', '\'))/hookctl-$cpu-pc-windows-msvc.tar.gz"
    }

    $work = Join-Path ([IO.Path]::GetTempPath()) ([IO.Path]::GetRandomFileName())
    New-Item -ItemType Directory -Path $work | Out-Null
    try {
        Get-File $archive "$work/archive"
        Get-File "$archive.sha256" "$work/checksum"
        $expected = [regex]::Match([IO.File]::ReadAllText("$work/checksum"), '[0-9A-Fa-f]{64}').Value
        if ($expected -ne (Get-FileHash -Algorithm SHA256 -LiteralPath "$work/archive").Hash) {
            throw "$archive does not match its checksum. Nothing was installed. Get both files again."
        }
        # Git's own tar, which may come first on PATH, takes a drive letter for a host name.
        $tar = if ($env:SystemRoot) { "$env:SystemRoot\System32\tar.exe" } else { 'tar' }
        & $tar -xzf "$work/archive" -C $work --strip-components 1
        if ($LASTEXITCODE -ne 0) { throw "Cannot unpack $archive. Nothing was installed." }

        $To = (New-Item -ItemType Directory -Force -Path $To).FullName
        foreach ($program in Get-ChildItem -LiteralPath "$work/bin") {
            $installed = Join-Path $To $program.Name
            # A running program can be moved, but not replaced or deleted.
            if (Test-Path -LiteralPath $installed) {
                Move-Item -Force -LiteralPath $installed -Destination "$installed.old"
            }
            Copy-Item -LiteralPath $program.FullName -Destination $installed
            Remove-Item -LiteralPath "$installed.old" -ErrorAction SilentlyContinue
        }
    } finally {
        Remove-Item -Recurse -Force -LiteralPath $work
    }

    "Installed $(& (Join-Path $To 'hookctl') --version) in $To"
    if ($env:PATH.Split([IO.Path]::PathSeparator) -contains $To) {
        'Now run "hookctl init" in your project.'
    } else {
        'Add that folder to PATH, then run "hookctl init" in your project.'
    }
}

Install-Hookctl $From $To
