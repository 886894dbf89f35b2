#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "base/source.hpp"

namespace bmi::syntax {

struct Expr;
using ExprPtr = std::unique_ptr<const Expr>;

struct Identifier {
  std::string text;
  Span span;
};

enum class Operator {
  logical_or,
  logical_and,
  logical_not,
  less,
  less_equal,
  greater,
  greater_equal,
  equal,
  not_equal,
  add,
  subtract,
  multiply,
  divide,
  matmul,
  negate,
  power,
};

/// A number; `true` and `false` are 1 and 0.
struct Number {
  double value = 0;
};

/// A string literal, with its escapes resolved.
struct Text {
  std::string value;
};

struct Name {
  std::string text;
};

struct Unary {
  Operator op;
  ExprPtr operand;
};

/// `operands[0] ops[0] operands[1] …`, grouped to the left. It is flat so that a long sum is not deep.
struct Chain {
  std::vector<Expr> operands;
  std::vector<Operator> ops;
};

/// `a < b <= c`, which holds when each link does.
struct Comparison {
  std::vector<Expr> operands;
  std::vector<Operator> ops;
};

/// `first..last`
struct Range {
  ExprPtr first;
  ExprPtr last;
};

struct Argument {
  Identifier name;  ///< Empty when it is given by position.
  ExprPtr value;
};

/// A function or a distribution with its arguments; `if(c, a, b)` is one too.
struct Call {
  Identifier callee;
  std::vector<Argument> arguments;
};

/// `:`, which appears only as an index.
struct WholeAxis {};

struct Index {
  ExprPtr array;
  std::vector<Expr> indices;
};

/// `[a, b, c]`
struct List {
  std::vector<Expr> items;
};

/// `variable in over`
struct Iterator {
  Identifier variable;
  ExprPtr over;
};

/// `[item for i in 1..n, j in 1..m]`
struct Comprehension {
  ExprPtr item;
  std::vector<Iterator> iterators;
};

struct Expr {
  Span span;
  std::variant<Number, Text, Name, Unary, Chain, Comparison, Range, Call, WholeAxis, Index, List,
               Comprehension>
      node;
};

struct Statement;
using Block = std::vector<Statement>;

/// `data y, k = 3, area = column("Area")`
struct DataStatement {
  struct Item {
    Identifier name;
    ExprPtr value;  ///< Null for a bare name.
  };
  std::vector<Item> items;
};

/// `target = value`, where the target is a `Name` or an `Index` of one.
struct Definition {
  Expr target;
  Expr value;
};

/// `targets ~ distribution`
struct Draw {
  std::vector<Expr> targets;
  Expr distribution;
};

/// `report target = value`, where the target is as for a `Definition`; or `report name`.
struct Report {
  Expr target;
  ExprPtr value;  ///< Null for `report name`.
};

struct Factor {
  Expr value;
};

struct FunctionDefinition {
  Identifier name;
  std::vector<Identifier> parameters;
  Expr body;
};

struct For {
  std::vector<Iterator> iterators;
  Block body;
};

/// `else if` is an `otherwise` of one statement.
struct If {
  Expr condition;
  Block then;
  Block otherwise;
};

struct Statement {
  Span span;
  std::variant<DataStatement, Definition, Draw, Report, Factor, FunctionDefinition, For, If> node;
};

/// A whole model file. Every span in it points into `source`.
struct Program {
  std::unique_ptr<const Source> source;
  Block statements;
};

}  // namespace bmi::syntax
