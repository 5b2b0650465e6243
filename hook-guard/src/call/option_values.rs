//! Which options of a program take the next word as their value, so that it is no operand.

use hook_shell::Options;

/// These take no value in any program that does not list them below.
const SWITCHES: &str = "-- -q -y -g -s --quiet --silent --yes --force --global --verbose --debug \
    --json --all --recursive --wait";

/// `None` if that is not known. `program` has no version in its name.
pub(super) fn takes_value(program: &str, option: &str) -> Option<bool> {
    let lists = |list: &str, option| list.split_ascii_whitespace().any(|listed| listed == option);
    let takes = match program {
        "git" => Options::GIT.takes_value(option),
        // Go's flags take one dash or two.
        "terraform" | "tofu" | "opentofu" | "terragrunt" | "tf" | "migrate" | "goose" => {
            lists(with_value(program), option.trim_start_matches('-'))
        }
        _ => lists(with_value(program), option),
    };
    match takes {
        true => Some(true),
        false => (lists(SWITCHES, option) || option.starts_with("--no-")).then_some(false),
    }
}

fn with_value(program: &str) -> &'static str {
    match program {
        "npm" => {
            "-w --workspace -C --prefix --registry --loglevel --tag --otp --userconfig --cache"
        }
        "pnpm" | "yarn" | "bun" => "-F --filter -C --dir --cwd --reporter --registry",
        "cargo" => "-p --package --manifest-path --config -C -Z --color --registry",
        "make" | "gmake" => {
            "-C --directory -E --eval -f --file --makefile -I --include-dir -o --old-file \
             --assume-old -W --what-if --new-file --assume-new"
        }
        "just" => "-f --justfile -d --working-directory",
        "python" => "-W -X --check-hash-based-pycs",
        "rails" | "rake" => "-e --environment -f --rakefile -C -r --require -I",
        "manage.py" | "django-admin" => "--settings --database --pythonpath -v --verbosity",
        "alembic" => "-c --config -n --name -x",
        "migrate" => "path source database prefetch lock-timeout",
        "goose" => "dir table env certfile timeout",
        "docker" | "podman" | "docker-compose" => {
            "-H --host --context -p --project-name --profile --file --env-file --project-directory \
             --config --log-level --filter --format --name --tlscacert --tlscert --tlskey --ansi \
             --parallel --progress"
        }
        "kubectl" | "oc" | "k" | "helm" => {
            "-n --namespace --context --kube-context --kubeconfig --cluster --user --as --as-group \
             -s --server --token --request-timeout -v --v -l --selector --field-selector -f \
             --filename -k -o --output --grace-period --timeout --description --as-uid --cache-dir \
             --certificate-authority --client-certificate --client-key --password --username \
             --profile --tls-server-name --raw --burst-limit --kube-apiserver --kube-as-group \
             --kube-as-user --kube-ca-file --kube-tls-server-name --kube-token"
        }
        "terraform" | "tofu" | "opentofu" | "terragrunt" | "tf" => {
            "parallelism var var-file target exclude replace state state-out backup lock-timeout out \
             generate-config-out working-dir terragrunt-working-dir terragrunt-parallelism config log-level"
        }
        "pulumi" => {
            "-s --stack -C --cwd -m --message -t --target -p --parallel --color -c --config"
        }
        "aws" => {
            "--profile --region --endpoint-url --output --query --color --cli-read-timeout \
             --cli-connect-timeout --ca-bundle --cli-binary-format --exclude --include"
        }
        "gcloud" => {
            "--project --account --configuration --region --zone --format --filter --verbosity \
             --location --billing-project --impersonate-service-account --exclude"
        }
        "az" => "-g --resource-group -n --name -s --subscription -o --output --query --ids",
        "doctl" | "hcloud" => "--context -t --access-token -o --output --config --format",
        "gsutil" => "-o -h -u -i -x",
        "s3cmd" | "s5cmd" | "mc" | "rclone" => "--exclude --include --config --older-than",
        "restic" => "-r --repo -p --password-file --tag --host --path",
        "heroku" | "fly" | "flyctl" => "-a --app --remote --org --confirm --config",
        "gh" | "glab" => "-R --repo -X --method -H --header -f -F -q --jq -t --title -b --body",
        "curl" => "-H --header -X --request -u --user -o --output -A -e --referer -w",
        "dropdb" | "dropuser" => "-h --host -p --port -U --username --maintenance-db",
        "mysqladmin" | "mariadb-admin" => "-h --host -P --port -u --user -S --socket",
        "redis-cli" | "valkey-cli" | "keydb-cli" => {
            "-h -p -s -a -u -n -r -i --user --pass --pattern"
        }
        "pkill" | "pgrep" => {
            "--signal -u -U --euid --uid -G --group -P --parent -F --pidfile -g --pgroup -s --session \
             -t --terminal -O --older --queue -r --runstates --cgroup --ns --nslist"
        }
        "killall" => {
            "-s --signal -u --user -o --older-than -y --younger-than -t -n --ns -Z --context"
        }
        "systemctl" => {
            "-H --host -M --machine -t --type -p --property -P -s --signal -n --lines -o --output \
             --state --job-mode --kill-whom --what --root --image"
        }
        _ => "",
    }
}
