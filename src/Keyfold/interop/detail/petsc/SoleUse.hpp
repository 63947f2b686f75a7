#pragma once

#include <Keyfold/interop/PetscError.hpp>

#include <atomic>

namespace Keyfold::petsc::detail {

/// Keeps other threads out of a plan while it lives. They are refused and not made to wait, since
/// the ranks could give them their turns in different orders, and so mix up their messages.
class SoleUse {
 public:
  explicit SoleUse(std::atomic_flag& busy) : busy_(&busy) {
    if (busy.test_and_set()) throw Error("Keyfold::petsc: another thread is using the plan");
  }
  SoleUse(const SoleUse&) = delete;
  SoleUse(SoleUse&&) = delete;
  SoleUse& operator=(const SoleUse&) = delete;
  SoleUse& operator=(SoleUse&&) = delete;
  ~SoleUse() { busy_->clear(); }

 private:
  std::atomic_flag* busy_;
};

}  // namespace Keyfold::petsc::detail
