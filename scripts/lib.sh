# shellcheck shell=bash
# Sourced by the other scripts: moves to the project's root and installs what is missing.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Debian keeps these servers off an ordinary user's PATH.
extend_path() {
  local folder
  for folder in /usr/sbin /usr/lib/postgresql/*/bin; do PATH=$PATH:$folder; done
}
extend_path

as_root() {
  if [[ $(id -u) == 0 ]]; then "$@"; else sudo "$@"; fi
}

package_of() {
  local manager=$1 program=$2
  case $manager:$program in
    apt-get:cc) echo build-essential ;;
    *:cc) echo gcc ;;
    apt-get:redis-server) echo redis-server ;;
    *:redis-server) echo redis ;;
    dnf:postgres) echo postgresql-server ;;
    *:postgres) echo postgresql ;;
    apt-get:mariadbd | dnf:mariadbd) echo mariadb-server ;;
    *:mariadbd) echo mariadb ;;
    dnf:sqlite3 | pacman:sqlite3 | brew:sqlite3) echo sqlite ;;
    apt-get:firefox) echo firefox-esr ;;
    brew:npm) echo node ;;
    *) echo "$program" ;;
  esac
}

# Installs those of the named programs that are not on PATH.
need() {
  local program manager missing=() packages=()
  for program; do command -v "$program" >/dev/null || missing+=("$program"); done
  ((${#missing[@]})) || return 0

  for manager in apt-get dnf pacman brew ''; do command -v "$manager" >/dev/null && break; done
  [[ $manager ]] || { echo "Install these, then run this again: ${missing[*]}" >&2; exit 1; }
  for program in "${missing[@]}"; do packages+=("$(package_of "$manager" "$program")"); done

  echo "Installing with $manager: ${packages[*]}" >&2
  case $manager in
    apt-get)
      as_root apt-get update -qq
      as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${packages[@]}"
      ;;
    dnf) as_root dnf install -y "${packages[@]}" ;;
    pacman) as_root pacman -S --needed --noconfirm "${packages[@]}" ;;
    brew) brew install "${packages[@]}" ;;
  esac >&2
  extend_path
}

# Builds the server, with the profile `dev` or `release`, and prints its path.
freshet_binary() {
  [[ ${FRESHET_BINARY:-} ]] && { echo "$FRESHET_BINARY"; return; }
  local profile=$1
  need cc
  cargo build --locked --bin freshet --profile "$profile" >&2 || exit
  echo "${CARGO_TARGET_DIR:-$PWD/target}/${profile/dev/debug}/freshet"
}

# Installs the packages of each folder, unless it has them.
npm_packages() {
    local folder
    for folder; do
        # npm writes the second file last, so it is older only if the lock has changed since.
        if [[ $folder/package-lock.json -nt $folder/node_modules/.package-lock.json ]]; then
            npm ci --prefix "$folder" --loglevel=error --no-audit --no-fund
        fi
    done
}

# SeaweedFS is the tests' S3 server. Linux's distributions lack it, so it comes from conda-forge.
need_seaweedfs() {
  local home=${CARGO_TARGET_DIR:-$PWD/target}/seaweedfs manager
  PATH=$PATH:$home/bin
  command -v weed >/dev/null && return
  for manager in micromamba mamba conda brew ''; do command -v "$manager" >/dev/null && break; done
  echo "Installing SeaweedFS${manager:+ with $manager}" >&2
  case $manager in
    '') echo "That takes micromamba, conda or brew. Without its program, weed, the test of S3 will fail." ;;
    brew) brew install seaweedfs ;;
    *) "$manager" create --yes --quiet --prefix "$home" --override-channels --channel conda-forge seaweedfs ;;
  esac >&2
}
