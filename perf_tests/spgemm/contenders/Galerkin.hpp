#pragma once

// Pᵀ·A·P for a peer that has only a transpose and a product, in either order of multiplication.

#include "../Contender.hpp"

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace bench {

enum class Order : std::uint8_t { left_first, right_first };

/// `Inner` and `Outer` are the two products. For reuse they are set up once, and the peer is not
/// charged for the transpose.
template <Phase phase, Order order, class Transpose, class Inner, class Outer>
class Galerkin : public Contender {
 public:
  Galerkin(Csr A, const Csr& P) : a_(std::move(A)), p_(P), transpose_(P, P) {
    if (phase == Phase::reuse) form();
  }

  void run() override {
    if (phase == Phase::reuse) {
      inner_->run();
      outer_->run();
    } else {
      form();
    }
  }

  void discard() override {
    if (phase == Phase::reuse) return;
    outer_.reset();
    inner_.reset();
    transpose_.discard();
  }

  Csr result() override { return outer_->result(); }

 private:
  void form() {
    constexpr bool left = order == Order::left_first;
    transpose_.run();
    const Csr R = transpose_.result();
    inner_ = left ? prepare<Inner>(R, a_) : prepare<Inner>(a_, p_);
    inner_->run();
    outer_ = left ? prepare<Outer>(inner_->result(), p_) : prepare<Outer>(R, inner_->result());
    outer_->run();
  }

  Csr a_;
  Csr p_;
  Transpose transpose_;
  std::unique_ptr<Contender> inner_;
  std::unique_ptr<Contender> outer_;
};

/// Adds both orders to `methods`, as LIBRARY-ra and LIBRARY-ap.
template <Phase phase, class Transpose, class Inner, class Outer = Inner>
void add_galerkin(std::vector<Method>& methods, const std::string& library,
                  bool sorts_rows = true) {
  using Left = Galerkin<phase, Order::left_first, Transpose, Inner, Outer>;
  using Right = Galerkin<phase, Order::right_first, Transpose, Inner, Outer>;
  methods.push_back({Operation::galerkin, library + "-ra", phase, prepare<Left>, sorts_rows});
  methods.push_back({Operation::galerkin, library + "-ap", phase, prepare<Right>, sorts_rows});
}

}  // namespace bench
