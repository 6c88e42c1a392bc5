#!/usr/bin/env bash
# embed.sh CMAKE BUILD: installs that build, moves the installed tree, then builds a copy of
# examples/embed against it with Eigen and Python out of reach, and compares what it prints.
set -euo pipefail
cmake=$1 build=$2
here=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$cmake" --install "$build" --prefix "$work/first"
mv "$work/first" "$work/installed"
cp -r "$here/../../examples/embed" "$work/host"
"$cmake" -S "$work/host" -B "$work/build" --no-warn-unused-cli \
  -DCMAKE_PREFIX_PATH="$work/installed" \
  -DCMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON -DCMAKE_DISABLE_FIND_PACKAGE_Python=ON
"$cmake" --build "$work/build"
"$work/build/pump_station" | diff "$here/pump_station.txt" -

# The manual's first program, without CMake. A comment in it gives its output.
sed -n '/^```cpp$/,/^```$/{/^```/!p}' "$here/../../docs/embedding.md" >"$work/main.cpp"
"${CXX:-c++}" -std=c++20 -pthread "$work/main.cpp" -I"$work/installed/include" \
  "$(find "$work/installed" -name libtallynet.a)" -o "$work/first"
printed=$("$work/first")
grep -q "// $printed\$" "$work/main.cpp"

for header in "$work"/installed/include/tallynet/*.hpp; do
  name=$(basename "$header")
  [[ $name == tallynet.hpp ]] || grep -qF "tallynet/$name" "$(dirname "$header")/tallynet.hpp" ||
    { echo "tallynet.hpp leaves out $name" && exit 1; }
done
