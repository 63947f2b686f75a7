# ./dev run [ARGUMENT...]

source "${BASH_SOURCE[0]%/*}/../setup.sh"

set_up_tool
configure native -march=native -DKeyfold_ENABLE_EXAMPLES=ON
build native keyfold-spgemm
exec "$builds/native/example/keyfold-spgemm" "$@"
