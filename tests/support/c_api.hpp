// What tests of the C API share.
#pragma once

#include <restride/restride.h>

#include <memory>

#include "support/check.hpp"

namespace restride::test {

using CPlan = std::unique_ptr<restride_plan, decltype(&restride_plan_destroy)>;

inline restride_layout c_layout(restride_dtype type, const char* format, const IntList& extents) {
  restride_layout layout{};
  layout.dtype = type;
  layout.format = format;
  layout.rank = extents.size();
  std::copy(extents.begin(), extents.end(), layout.extents);
  return layout;
}

template <class Base>
class CApiTest : public Base {
 protected:
  testing::AssertionResult is_ok(restride_code code) const { return fails(code, RESTRIDE_OK, ""); }

  testing::AssertionResult fails(restride_code code, restride_code expected,
                                 const std::string& words) const {
    if (code == expected && std::string(error.message).find(words) != std::string::npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "code " << code << ": " << error.message;
  }

  CPlan create(const restride_layout& from, const restride_layout& to,
               const restride_options* options = nullptr) {
    restride_plan* plan = nullptr;
    EXPECT_TRUE(is_ok(restride_plan_create(&from, &to, options, &plan, &error)));
    return {plan, restride_plan_destroy};
  }

  restride_error error{};
};

}  // namespace restride::test
