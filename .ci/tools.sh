# shellcheck shell=bash
# Installs what the checks need beyond Go and git, and puts it on PATH. Source it from the repository root.

apt_packages=(chromium openssh-client)
conda_packages=(
  actionlint=1.7.12 code-server=4.114.0 golangci-lint=2.12.2 helix=25.07.1
  marksman=2025_11_30 nodejs=22.22.3 nvim=0.12.2 tmux=3.6a
)
schema_packages=(@microsoft/jest-sarif@1.0.0-beta.0 @octokit/graphql-schema@16.0.0 @octokit/openapi@24.0.0)

cache=${HANDOFF_CI_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/handoff-ci}

# install_once DIRECTORY KEY COMMAND... deletes DIRECTORY and runs COMMAND, unless COMMAND has already succeeded there for KEY.
install_once() {
  local directory=$1 key=$2
  shift 2
  if [[ $(cat "$directory/.installed" 2>/dev/null) != "$key" ]]; then
    rm -rf "$directory"
    "$@" && echo "$key" >"$directory/.installed"
  fi
}

if [[ $(dpkg-query -W -f '${db:Status-Status}\n' "${apt_packages[@]}" 2>&1 | sort -u) != installed ]]; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${apt_packages[@]}"
fi

install_once "$cache/tools" "${conda_packages[*]}" \
  micromamba create --yes --quiet --prefix "$cache/tools" --override-channels --channel conda-forge "${conda_packages[@]}"
export PATH=$cache/tools/bin:$PATH

install_once "$cache/schemas" "${schema_packages[*]}" \
  npm install --prefix "$cache/schemas" --no-save --ignore-scripts --no-audit --no-fund "${schema_packages[@]}"
export HANDOFF_TEST_SCHEMAS=$cache/schemas/node_modules

install_once editors/vscode/node_modules "$(sha256sum <editors/vscode/package-lock.json)" \
  npm ci --prefix editors/vscode --no-audit --no-fund
