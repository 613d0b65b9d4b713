#!/bin/sh
# Runs the core's and the command line's tests with Node for Windows, under Wine. It is not part of CI.
#   scripts/test-wine.sh [TEST FILE OR FOLDER...]
# Needs micromamba, rsync and, from Debian or Ubuntu: wine wine64 binutils-mingw-w64-x86-64
set -eu
cd "$(dirname "$0")/.."

work=${CARRYOVER_WINE:-${XDG_CACHE_HOME:-$HOME/.cache}/carryover/wine}
export WINEPREFIX="$work/prefix" WINEDEBUG=-all
mkdir -p "$work"
copy=$WINEPREFIX/drive_c/carryover
node=$WINEPREFIX/drive_c/node

if [ ! -e "$node/node.exe" ]; then
  wine winecfg -v win10
  # Programs in Rust and Go (ripgrep, esbuild, Vite's bundler) need one function that Wine 8 lacks. An older one does the same.
  library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
  printf 'LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$work/random.def"
  [ -e "$library" ] || x86_64-w64-mingw32-ld --shared --entry 0 -o "$library" "$work/random.def"
  # Wine's own PowerShell is a stub that does nothing.
  rm -r "$WINEPREFIX/drive_c/windows/system32/WindowsPowerShell"
  micromamba create -y -q -p "$node" --platform win-64 --override-channels -c conda-forge --no-deps nodejs powershell
fi

rsync -a --delete --exclude=node_modules --exclude=.git --exclude=/dist --exclude=/test-results ./ "$copy"
cd "$copy"
if ! cmp -s package-lock.json node_modules/.installed; then
  npm ci --os=win32 --cpu=x64 --ignore-scripts --no-audit --no-fund
  cp package-lock.json node_modules/.installed
fi

[ $# -gt 0 ] || set -- --exclude "test/{extension,webview,stress}/**" --exclude "test/{demo,l10n,packaging}.test.ts"

# Under Wine, Node cannot use a Unix pipe or terminal as a standard stream, so the output goes through a file.
: >"$work/output.txt"
WINEPATH='C:\node;C:\node\powershell' POWERSHELL_TELEMETRY_OPTOUT=1 NO_COLOR=1 wine "$node/node.exe" node_modules/vitest/vitest.mjs run --maxWorkers=2 \
  --hookTimeout=300000 --testTimeout=120000 "$@" \
  </dev/null >"$work/output.txt" 2>&1 &
tail -n +1 -f --pid=$! "$work/output.txt"
wait $!
