#include "model/lowering/cells.hpp"

#include <algorithm>
#include <cmath>

#include "base/diagnostic.hpp"
#include "exec/program.hpp"
#include "graph/provisional.hpp"
#include "graph/traverse.hpp"
#include "model/lowering/absent.hpp"

namespace bmi::model {
namespace {

using graph::Op;

/// The argument of a `concat` that holds an element, and the element's place in it.
std::pair<Expr, std::size_t> part_holding(Expr concat, std::size_t element) {
  auto part = concat->args.begin();
  for (; element >= (*part)->size; ++part) element -= (*part)->size;
  return {*part, element};
}

}  // namespace

View View::of(Expr x) {
  while (x->op == Op::reshape) x = x->args[0];
  if (x->op == Op::broadcast)
    return {of(x->args[0]).base,
            std::make_shared<const Positions>(x->size, static_cast<std::int32_t>(of(x->args[0])[0]))};
  if (x->op != Op::gather) return {x, nullptr};
  return {of(x->args[0]).base, x->positions};
}

bool depends_on_data(Expr x) {
  return std::ranges::any_of(graph::topological_order({&x, 1}),
                             [](Expr node) { return node->op == Op::data; });
}

Expr Cells::add(graph::Graph& graph, Shape shape, Values values, Origin origin) {
  return enrol(graph.data(std::move(shape), std::move(values)), std::move(origin));
}

Expr Cells::without_range(Expr leaf) { return enrol(graph::provisional(leaf), origin(leaf)); }

Expr Cells::enrol(Expr leaf, Origin origin) {
  const Values& values = leaf->values;
  Positions& missing = missing_in_[leaf];
  const std::size_t searched = leaf->range.is_finite() ? 0 : values->size();  // A missing cell has no range.
  for (std::size_t i = 0; i < searched; ++i) {
    if (!std::isnan((*values)[i])) continue;
    missing.resize(values->size(), -1);
    missing[i] = static_cast<std::int32_t>(missing_.size());
    missing_.push_back({leaf, i});
  }
  origins_.emplace(leaf, std::move(origin));
  return leaf;
}

std::optional<Cell> Cells::behind(Expr x, std::size_t element) const {
  while (x->op != Op::data) {
    if (x->op == Op::gather) {
      std::tie(x, element) = std::pair(x->args[0], (*x->positions)[element]);
    } else if (x->op == Op::concat) {
      std::tie(x, element) = part_holding(x, element);
    } else if (x->op == Op::reshape || x->op == Op::broadcast || x->op == Op::elementwise) {
      Expr next;
      for (const Expr arg : x->args) {
        if ((!next || arg->size > next->size) && depends_on_data(arg)) next = arg;
      }
      if (!next) return {};
      x = next;
      if (x->size == 1) element = 0;
    } else {
      return {};
    }
  }
  return Cell{x, element};
}

std::vector<Note> Cells::point_at(Expr x, std::size_t element) const {
  const std::optional<Cell> cell = behind(x, element);
  if (!cell) return {};
  const auto& columns = origin(cell->leaf).columns;
  if (columns.empty()) return {};
  const data::Column& column = *columns[cell->element % columns.size()];
  return {{column.locate(cell->element / columns.size()), format("this value of '{}'", column.header())}};
}

const Cells::Written& Cells::written(const data::ColumnPtr& column, const std::string& name) {
  const auto [entry, is_new] = written_.try_emplace({column.get(), name});
  if (is_new) {
    data::Labels labels = column->labels();
    entry->second = {std::make_shared<const Levels>(
                         std::move(labels.levels), std::move(labels.numbers), name,
                         has_ordered_levels(*column) ? Levels::Kind::ranked : Levels::Kind::cells),
                     std::move(labels.codes)};
  }
  return entry->second;
}

void Cells::rewrite(const data::ColumnPtr& column, const std::string& name, Written labels) {
  written_[{column.get(), name}] = std::move(labels);
}

const Positions& Cells::missing_in(Expr x) {
  // Only new nodes are visited, since a long chain is asked about at every link.
  for (std::vector<Expr> waiting(any_missing() ? 1 : 0, x); !waiting.empty();) {
    const Expr node = waiting.back();
    if (missing_in_.contains(node)) {
      waiting.pop_back();
      continue;
    }
    const std::size_t before = waiting.size();
    std::ranges::copy_if(node->args, std::back_inserter(waiting),
                         [&](Expr arg) { return !missing_in_.contains(arg); });
    if (waiting.size() == before) missing_in_.emplace(node, trace_missing(node));
  }
  static const Positions none;
  return any_missing() ? missing_in_.at(x) : none;
}

Positions Cells::trace_missing(Expr x) const {
  if (std::ranges::all_of(x->args, [&](Expr arg) { return missing_in_.at(arg).empty(); })) return {};
  std::vector<const Positions*> of_args;
  for (const Expr arg : x->args) of_args.push_back(&missing_in_.at(arg));
  const auto in = [&](std::size_t arg, std::size_t element) {
    const Positions& cells = *of_args[arg];
    return cells.empty() ? -1 : cells[cells.size() == 1 ? 0 : element];
  };
  const auto any_in = [&](std::size_t arg) {
    return of_args[arg]->empty() ? -1 : std::ranges::max(*of_args[arg]);
  };

  Positions out(x->size, -1);
  const auto mark = [&](std::size_t element, std::int32_t cell) {
    out[element] = std::max(out[element], cell);
  };
  const auto mark_each = [&](const auto& cell_of) {
    for (std::size_t i = 0; i < out.size(); ++i) mark(i, cell_of(i));
  };

  if (x->op == Op::elementwise && x->fn == math::Fn::select && !x->args[0]->varies) {
    const Values condition = exec::evaluate(x->args[0]);
    mark_each([&](std::size_t i) {
      return std::max(in(0, i), in((*condition)[i % condition->size()] != 0 ? 1 : 2, i));
    });
  } else if (x->op == Op::elementwise || x->op == Op::reshape || x->op == Op::broadcast) {
    for (std::size_t arg = 0; arg < x->args.size(); ++arg)
      mark_each([&](std::size_t i) { return in(arg, i); });
  } else if (x->op == Op::gather) {
    mark_each([&](std::size_t i) { return in(0, (*x->positions)[i]); });
  } else if (x->op == Op::lookup) {
    mark_each([&, cell = any_in(0)](std::size_t i) { return std::max(cell, in(1, i)); });
  } else if (x->op == Op::concat) {
    for (std::size_t arg = 0, next = 0; arg < x->args.size(); ++arg) {
      for (std::size_t i = 0; i < x->args[arg]->size; ++i) mark(next++, in(arg, i));
    }
  } else if (x->op == Op::sum_last || x->op == Op::max_last) {
    for (std::size_t i = 0; i < x->args[0]->size; ++i) mark(i / x->args[0]->shape.back(), in(0, i));
  } else if (x->op == Op::matmul && !x->transpose_left && of_args[1]->empty()) {
    const std::size_t inner = x->args[0]->shape.back();
    const std::size_t width = x->shape.back();
    for (std::size_t i = 0; i < x->args[0]->size; ++i) {
      for (std::size_t j = 0; j < width && in(0, i) >= 0; ++j) mark(i / inner * width + j, in(0, i));
    }
  } else {
    for (std::size_t arg = 0; arg < x->args.size(); ++arg)
      mark_each([cell = any_in(arg)](std::size_t) { return cell; });
  }
  if (std::ranges::all_of(out, [](std::int32_t cell) { return cell < 0; })) return {};
  return out;
}

void Cells::require_present(Expr x, Span where) {
  for (const std::int32_t cell : missing_in(x)) {
    if (cell >= 0) fail_missing(missing_cell(cell), where, "fill it in, or remove its row");
  }
}

void Cells::fail_missing(Cell cell, Span where, std::string hint) const {
  const auto& columns = origin(cell.leaf).columns;
  if (const data::Column* column = columns.empty() ? nullptr : columns[cell.element % columns.size()].get();
      column && is_absent(*column)) {
    fail(where,
         format("this needs the column '{}', which {} does not have", column->header(), column->origin()));
  }
  const std::string message =
      format("a value of '{}' is missing, and the model needs it", origin(cell.leaf).name);
  const std::vector<Note> in_file = point_at(cell.leaf, cell.element);
  if (in_file.empty()) fail(where, message, std::move(hint));
  fail(in_file[0].where, message, std::move(hint), {{where.locate(), "it is needed here"}});
}

}  // namespace bmi::model
