# shellcheck shell=bash
# Finds the tools that ./dev needs. Installs them on Debian and Ubuntu, and names them elsewhere.

# shellcheck disable=SC2034  # ./dev reads it
SIMULATION_TOOLS=(c++ make verilator python3 zlib lz4)
# shellcheck disable=SC2034
MPI_TOOLS=(mpicc.mpich mpiexec.mpich libclang)
OLDEST_VERILATOR=5.006
CARGO_FUZZ=0.13.2
VENV=$PWD/.tools/venv
# The tests start ranks with MPICH's launcher, so they must be built for it.
export MPICC=mpicc.mpich

# Exits as scivia does when a tool is missing.
give_up() {
  printf 'error: %s\n' "$*" >&2
  exit 3
}

has() {
  case $1 in
    zlib | lz4) c++ -E -x c++ - <<<"#include <$1.h>" ;;
    venv) python3 -c 'import ensurepip, venv' ;;
    # cocotb loads Python into the simulator, and Debian's python3 comes without the library.
    libpython) python3 -c 'import ctypes, sysconfig as s; ctypes.CDLL(s.get_config_var("INSTSONAME"))' ;;
    libclang) compgen -G '/usr/lib*/llvm*/lib/libclang.so*' || compgen -G '/usr/lib*/libclang.so*' ;;
    time) type -P time ;; # GNU time, not the keyword
    *) command -v "$1" ;;
  esac >/dev/null 2>&1
}

debian_package() {
  case $1 in
    c++) echo g++ ;;
    zlib) echo zlib1g-dev ;;
    lz4) echo liblz4-dev ;;
    libpython) echo libpython3-dev ;;
    venv) echo python3-venv ;;
    tclsh) echo tcl ;;
    libclang) echo libclang-dev ;;
    sta) echo opensta ;;
    mpicc.mpich) echo libmpich-dev ;;
    mpiexec.mpich) echo mpich ;;
    *) echo "$1" ;;
  esac
}

install_packages() {
  local as_root=(env)
  has apt-get || give_up "install your system's equivalents of these Debian packages: $*"
  if [[ $(id -u) != 0 ]]; then
    has sudo || give_up "as root, run: apt-get install $*"
    as_root=(sudo env)
  fi
  echo "Installing $*" >&2
  # One dead repository makes the update fail, while the install may still work.
  "${as_root[@]}" apt-get update -qq >&2 || true
  "${as_root[@]}" DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends "$@" >&2 ||
    give_up "as root, run: apt-get install $*"
}

need() {
  local tool missing=()
  has cargo || give_up "install Rust, from https://rustup.rs"
  for tool; do
    has "$tool" || missing+=("$(debian_package "$tool")")
  done
  ((${#missing[@]} == 0)) || install_packages "${missing[@]}"
  [[ " $* " != *" verilator "* ]] || check_verilator
}

check_verilator() {
  local version
  read -r _ version _ < <(verilator --version)
  printf '%s\n' "$OLDEST_VERILATOR" "$version" | sort -C -V ||
    give_up "Verilator $version is too old: install $OLDEST_VERILATOR or later" \
      "(Debian 12 and Ubuntu 24.04 have it)"
}

need_rust_component() {
  local component
  for component; do
    cargo "${component#rust}" --version >/dev/null 2>&1 ||
      rustup component add "$component" || give_up "install Rust's $component"
  done
}

# The stamp holds the path too, because a virtual environment cannot be moved.
need_python_tools() {
  local wanted
  wanted=$VENV$(<scripts/requirements.txt)
  if [[ ! -x $VENV/bin/python || ! -f $VENV/stamp || $(<"$VENV/stamp") != "$wanted" ]]; then
    echo "Installing the Python tools in $VENV" >&2
    python3 -m venv --clear "$VENV"
    "$VENV/bin/pip" install --quiet --disable-pip-version-check -r scripts/requirements.txt ||
      give_up "cannot install scripts/requirements.txt, which needs PyPI and Python 3.11 or later"
    echo "$wanted" >"$VENV/stamp"
  fi
  export PATH=$VENV/bin:$PATH
}

need_cargo_fuzz() {
  export PATH=$PWD/.tools/bin:$PATH
  [[ $(cargo fuzz --version 2>/dev/null) == "cargo-fuzz $CARGO_FUZZ" ]] ||
    cargo install --locked --debug --root .tools "cargo-fuzz@$CARGO_FUZZ" ||
    give_up "cannot install cargo-fuzz $CARGO_FUZZ"
}
