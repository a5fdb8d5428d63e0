#pragma once

#include <gtest/gtest.h>

#include <array>

#include "compiler/ir/printer.hpp"
#include "compiler/ir/validator.hpp"
#include "compiler/passes/lower.hpp"

namespace limn::test {

/// Builds one function, and shows its IR before and after a pass.
class Lower : public testing::Test {
 protected:
  ir::ValueId parameter(ir::TypeRef type) {
    function.parameters.push_back(type);
    return build.emit(ir::Op::parameter, type, {}, static_cast<uint32_t>(function.parameters.size() - 1));
  }

  /// The function's body, with a line end in front to suit raw strings.
  std::string text() const {
    const std::string whole = print(module, function);
    return whole.substr(whole.find('\n'));
  }

  std::string after(const passes::Lowering& lowering) {
    lower(module, function, std::array{&lowering});
    EXPECT_EQ(validate(function, [&](ir::FunctionId) -> const ir::Function& { return callee; }), std::nullopt);
    return text();
  }

  void expect_unchanged(const passes::Lowering& lowering) {
    const std::string before = text();
    EXPECT_EQ(after(lowering), before);
  }

  ir::Module module;
  ir::Function function;
  ir::Function callee;
  ir::Builder build{module, function};
};

}  // namespace limn::test
