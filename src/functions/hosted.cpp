#include "functions/hosted.hpp"

#include <map>
#include <mutex>

#include "functions/registry.hpp"

namespace weft {
namespace {

struct Living {
  std::mutex mutex;
  std::map<int64_t, const HostedFunction*> functions;
  int64_t count = 0;
};

Living& living() {
  static Living all;
  return all;
}

}  // namespace

HostedFunction::HostedFunction(std::function<Fault(Invocation&)> kernel, bool can_fail)
    : kernel_(std::move(kernel)), can_fail_(can_fail) {
  const std::lock_guard lock(living().mutex);
  number_ = ++living().count;
  living().functions[number_] = this;
}

HostedFunction::~HostedFunction() {
  const std::lock_guard lock(living().mutex);
  living().functions.erase(number_);
}

bool HostedFunction::fit(Signature& signature) {
  if (!signature.constant(0)) return false;
  const std::lock_guard lock(living().mutex);
  const HostedFunction* function = living().functions.at(signature.constant(0)->at<int64_t>(0));
  signature.state = {std::shared_ptr<void>(), function};
  signature.can_fail = function->can_fail_;
  signature.kernel = [](Invocation& call) { return call.prepared<HostedFunction>().kernel_(call); };
  return true;
}

void HostedFunction::register_calls(FunctionRegistry& registry) {
  registry.add({"$hosted", {kAnyType}, kAnyType, {}, fit, Nulls::Handle, true});
  registry.add({"$hosted_volatile", {kAnyType}, kAnyType, {}, fit, Nulls::Handle, true, true});
}

}  // namespace weft
