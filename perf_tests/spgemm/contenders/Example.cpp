// The manual's tutorial: a product on the public accumulator alone.

#include "../Contender.hpp"
#include "../KeyfoldMatrix.hpp"

#define TUTORIAL_WITHOUT_MAIN
#include "../../../example/spgemm_with_accumulator.cpp"

#include <vector>

namespace bench {
namespace {

class Example : public Contender {
 public:
  Example(const Csr& A, const Csr& B) : a_(wrap(A)), b_(wrap(B)) {}

  void run() override { c_ = ::multiply<Keyfold::Modulo>(a_, b_); }
  void discard() override { c_ = {}; }
  Csr result() override { return borrow(c_); }

 private:
  KeyfoldMatrix a_;
  KeyfoldMatrix b_;
  KeyfoldMatrix c_;
};

}  // namespace

std::vector<Method> example_methods() {
  return {{Operation::product, "example", Phase::first, prepare<Example>}};
}

}  // namespace bench
