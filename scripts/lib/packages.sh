# shellcheck shell=bash
# Gets Debian packages: into the system where that is allowed, and else into a private prefix.

as_root() {
  if ((EUID == 0)); then "$@"; else have sudo && sudo -n "$@" 2>/dev/null; fi
}

# Prints those of the packages that are not installed.
absent_packages() {
  local package
  for package in "$@"; do
    [[ $(dpkg-query -Wf '${Status}' "$package" 2>/dev/null) == *"ok installed" ]] || echo "$package"
  done
}

# Installs packages system-wide. Fails, with nothing changed, if that would replace the C library.
install_packages() {
  have apt-get && as_root true || return 1
  local install=(apt-get install -qq -y --no-install-recommends --no-upgrade --no-remove
    -oDPkg::Lock::Timeout=300 -oDpkg::Use-Pty=0 -oAcquire::Retries=2)
  local plan
  as_root apt-get update -qq >&2 || say "apt could not refresh its lists; trying those that it has."
  plan=$("${install[@]}" --simulate "$@") || return 1
  if grep -q '^Inst libc6 \[' <<<"$plan"; then
    say "Not installing $*: apt would upgrade the system's C library."
    return 1
  fi
  say "Installing with apt: $*"
  as_root env DEBIAN_FRONTEND=noninteractive "${install[@]}" "$@" >/dev/null
}

# unpack_packages PREFIX PACKAGE...: unpacks packages, and what they need that the system lacks.
unpack_packages() {
  have apt-get || return 1
  local prefix=$1 state=$1/apt deb
  shift
  say "Unpacking into $prefix, with no change to the system: $*"
  mkdir -p "$state"/{lists,archives}/partial
  local apt=(apt-get -qq "-oDir::State::Lists=$state/lists" "-oDir::Cache=$state"
    -oDebug::NoLocking=1 "-oAPT::Sandbox::User=$(id -un)")
  "${apt[@]}" update --error-on=any 2> >(grep -v 'Permission denied' >&2) &&
    "${apt[@]}" install -y --download-only --no-install-recommends --no-upgrade "$@" >&2 || return 1
  for deb in "$state"/archives/*.deb; do
    [[ $deb == */libc6* ]] || dpkg -x "$deb" "$prefix"
  done
  rm -rf "$state"
  adopt_prefix "$prefix"
}

# Packages expect to be unpacked at /. Points their links and CMake files at wherever the file that
# they name really is.
adopt_prefix() {
  local prefix=$1 link target config path
  while IFS= read -r link; do
    target=$(realpath -m "$link")
    ln -sf "${target#"$prefix"}" "$link"
  done < <(find "$prefix" -xtype l)
  while IFS= read -r config; do
    while IFS= read -r path; do
      [[ -e $path || ! -e $prefix$path ]] || sed -i "s|\"$path\"|\"$prefix$path\"|g" "$config"
    done < <(grep -oP '(?<=")/usr/[^";$]+(?=")' "$config" | sort -u)
  done < <(find "$prefix" -name '*.cmake')
}
