#include "target/density.hpp"

#include "graph/differentiate.hpp"

namespace bmi::target {
namespace {

class CompiledDensity final : public math::LogDensity {
 public:
  CompiledDensity(std::shared_ptr<DensityPrograms> programs, Point settings, Deadline deadline)
      : programs_(std::move(programs)),
        settings_(std::move(settings)),
        deadline_(std::move(deadline)),
        dimension_(total_size(programs_->coordinates())) {}

  std::size_t dimension() const override { return dimension_; }

  double value(std::span<const double> x) override {
    if (!value_) prepare(value_, programs_->value());
    return run(*value_, x);
  }

  double value_and_gradient(std::span<const double> x, std::span<double> gradient) override {
    if (!gradient_) prepare(gradient_, programs_->value_and_gradient());
    const double log_density = run(*gradient_, x);
    unload(*gradient_, gradient, 1);
    return log_density;
  }

  double cost() const override { return programs_->cost(); }

  std::unique_ptr<LogDensity> clone() const override { return make_density(programs_, settings_, deadline_); }

 private:
  void prepare(std::optional<exec::Machine>& machine, const exec::Program& program) const {
    load(machine.emplace(program), settings_, programs_->coordinates().size());
  }

  double run(exec::Machine& machine, std::span<const double> x) const {
    deadline_.throw_if_cancelled();
    load(machine, x);
    machine.run();
    return machine.output(0)[0];
  }

  std::shared_ptr<DensityPrograms> programs_;
  Point settings_;
  Deadline deadline_;
  std::size_t dimension_;
  std::optional<exec::Machine> value_;
  std::optional<exec::Machine> gradient_;
};

}  // namespace

const exec::Program& DensityPrograms::value() {
  const std::lock_guard lock(compiling_);
  if (!value_) value_.emplace(inputs_, std::span(&log_density_.value, 1));
  return *value_;
}

const exec::Program& DensityPrograms::value_and_gradient() {
  const std::lock_guard lock(compiling_);
  if (!value_and_gradient_) {
    std::vector<graph::Expr> outputs =
        graph::gradient_where_continuous(log_density_.smooth, coordinates(), 0);
    outputs.insert(outputs.begin(), log_density_.value);
    value_and_gradient_.emplace(inputs_, outputs);
  }
  return *value_and_gradient_;
}

double DensityPrograms::cost() {
  const std::lock_guard lock(compiling_);
  return value_and_gradient_ ? value_and_gradient_->cost() : value().cost();
}

std::unique_ptr<math::LogDensity> make_density(std::shared_ptr<DensityPrograms> programs, Point settings,
                                               Deadline deadline) {
  return std::make_unique<CompiledDensity>(std::move(programs), std::move(settings), std::move(deadline));
}

}  // namespace bmi::target
