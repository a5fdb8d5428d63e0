#pragma once

#include <unordered_map>
#include <vector>

#include "engine/shape.hpp"
#include "rhi/device.hpp"

namespace limn::engine {

/// Memory that is lent for a short time. What nobody has borrowed for a while is freed.
class Transients {
 public:
  struct Loan {
    Shape shape;
    rhi::Usage usage = rhi::Usage::undefined;
    Allocation allocation;
  };

  /// In submissions. The shorter holds while the pool is growing, as it does in every frame of a window's resize.
  static constexpr rhi::Serial idle_limit = 64;
  static constexpr rhi::Serial idle_limit_while_growing = 6;

  explicit Transients(rhi::Device& device) : device_(device) {}
  ~Transients();
  Transients(const Transients&) = delete;
  Transients& operator=(const Transients&) = delete;

  /// Never lends what an unfinished submission uses. Equal frames get equal loans, which keeps their bind groups good.
  Result<Loan> borrow(std::string_view label, const Shape& shape, rhi::Usage usage);
  void give_back(const Loan& loan, rhi::Serial last_use);

  /// Frees what has been idle for too long, and says whether there was any.
  bool trim();
  /// Frees all that is not on loan.
  void clear();

 private:
  struct Idle {
    Loan loan;
    rhi::Serial last_use;
    rhi::Serial returned;
  };

  rhi::Device& device_;
  rhi::Serial completed_ = 0;
  bool grew_ = false;
  std::unordered_map<uint64_t, std::vector<Idle>> by_shape_;
};

}  // namespace limn::engine
