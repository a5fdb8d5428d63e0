#include "engine/transients.hpp"

#include "base/fail.hpp"

namespace limn::engine {

Transients::~Transients() { clear(); }

void Transients::clear() {
  for (const auto& [hash, bucket] : by_shape_) {
    for (const Idle& idle : bucket) deallocate(device_, idle.loan.allocation);
  }
  by_shape_.clear();
}

Result<Transients::Loan> Transients::borrow(std::string_view label, const Shape& shape, rhi::Usage usage) {
  const auto rank = [](const Idle& idle) {
    return idle.loan.allocation.texture.index + idle.loan.allocation.buffer.index;
  };
  std::vector<Idle>& bucket = by_shape_[shape.hash()];
  Idle* best = nullptr;
  for (Idle& idle : bucket) {
    if (idle.loan.shape != shape || idle.loan.usage != usage || (best && rank(*best) < rank(idle))) continue;
    if (idle.last_use > completed_) completed_ = device_.completed();
    if (idle.last_use <= completed_) best = &idle;
  }
  if (!best) {
    grew_ = true;
    LIMN_LET(const Allocation allocation, allocate(device_, label, shape, usage));
    return Loan{shape, usage, allocation};
  }
  const Loan loan = std::exchange(*best, bucket.back()).loan;
  bucket.pop_back();
  return loan;
}

void Transients::give_back(const Loan& loan, rhi::Serial last_use) {
  by_shape_[loan.shape.hash()].push_back({loan, last_use, device_.submitted()});
}

bool Transients::trim() {
  const rhi::Serial limit = std::exchange(grew_, false) ? idle_limit_while_growing : idle_limit;
  bool any = false;
  for (auto entry = by_shape_.begin(); entry != by_shape_.end();) {
    const size_t freed = std::erase_if(entry->second, [&](const Idle& idle) {
      if (device_.submitted() - idle.returned <= limit) return false;
      deallocate(device_, idle.loan.allocation);
      return true;
    });
    any |= freed != 0;
    // A bucket that is empty because all of it is on loan stays, so that giving back does not allocate.
    entry = freed != 0 && entry->second.empty() ? by_shape_.erase(entry) : std::next(entry);
  }
  return any;
}

}  // namespace limn::engine
