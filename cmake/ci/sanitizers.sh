# The tests under AddressSanitizer and UndefinedBehaviorSanitizer. With
# no -march, this also covers the SSE2 paths that ./dev test leaves out.

source "${BASH_SOURCE[0]%/*}/../dev/setup.sh"

set_up_tests
# Checking every pointer compiles slowly, and AddressSanitizer finds most bad ones.
checks="-fsanitize=address,undefined -fno-sanitize=null,alignment,vptr,object-size,pointer-overflow"
configure sanitizers "-Og -g1 $checks -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS" \
  -DCMAKE_BUILD_TYPE=None -DKeyfold_ENABLE_TESTS=ON
build sanitizers keyfold-tests
# Some tests ask for more memory than there is, and expect an exception.
export ASAN_OPTIONS=allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1
"$builds/sanitizers/unit_tests/keyfold-tests"
