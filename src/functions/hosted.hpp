#pragma once

#include <functional>

#include "functions/scalar.hpp"

namespace weft {

class FunctionRegistry;

/// A function that belongs to one statement, since it reads what lies around that. A plan calls it as `$hosted` or
/// `$hosted_volatile`, with its number and a name to show ahead of its arguments. It must outlive the plan.
class HostedFunction {
 public:
  static constexpr size_t kOwnArguments = 2;

  HostedFunction(std::function<Fault(Invocation&)> kernel, bool can_fail);
  HostedFunction(const HostedFunction&) = delete;
  HostedFunction& operator=(const HostedFunction&) = delete;
  ~HostedFunction();

  int64_t number() const { return number_; }
  static void register_calls(FunctionRegistry& registry);

 private:
  static bool fit(Signature& signature);

  std::function<Fault(Invocation&)> kernel_;
  bool can_fail_;
  int64_t number_ = 0;
};

}  // namespace weft
