// keyfold-bench-spgemm: Keyfold's SpGEMM beside its peers. docs/performance/ gives the method.

#include "KeyfoldOptions.hpp"
#include "Methods.hpp"
#include "harness/AllocationCache.hpp"
#include "harness/Measure.hpp"
#include "harness/Table.hpp"
#include "inputs/Inputs.hpp"

#include <benchmark/benchmark.h>
#include <CLI/CLI.hpp>

#include <algorithm>
#include <iostream>
#include <map>
#include <regex>

namespace bench {
namespace {

constexpr bool on_cpu =
    Kokkos::SpaceAccessibility<ExecutionSpace, Kokkos::HostSpace>::accessible != 0;

const std::map<std::string, Operation> operations{{"product", Operation::product},
                                                  {"galerkin", Operation::galerkin},
                                                  {"masked", Operation::masked},
                                                  {"transpose", Operation::transpose},
                                                  {"add", Operation::add}};

struct Command {
  std::vector<std::string> files;
  std::string folder;
  std::string operation = "product";
  std::string set;
  std::string size = on_cpu ? "small" : "large";
  std::string inputs = ".*";
  std::string contenders = ".*";
  std::string json;
  bool cold = false;
  Settings settings;
};

void declare_options(CLI::App& app, Command& command) {
  app.option_defaults()->always_capture_default();
  app.add_option("files", command.files, "Matrix Market files")->check(CLI::ExistingFile);
  app.add_option("--matrices", command.folder, "The folder of the sets' real matrices")
      ->check(CLI::ExistingDirectory);
  app.add_option("--operation", command.operation, "What is timed")
      ->check(CLI::IsMember(operations));
  app.add_option("--set", command.set, "Built-in inputs; the suite unless files are given")
      ->check(CLI::IsMember({"suite", "mesh", "untuned", "all"}));
  app.add_option("--size", command.size, "Size of the generated inputs")
      ->check(CLI::IsMember({"small", "large"}));
  app.add_option("--inputs", command.inputs, "Regular expression for whole input names");
  app.add_option("--contenders", command.contenders,
                 "Regular expression for a library, a phase, or library:phase");
  app.add_option("--repeats", command.settings.repeats, "Timed runs of each method, at most")
      ->check(CLI::PositiveNumber);
  app.add_option("--seconds", command.settings.seconds, "Time after which three runs are enough");
  app.add_flag("--minimum", command.settings.minimum, "Report least times instead of medians");
  app.add_flag("--kernels", command.settings.kernels, "Print Keyfold's time for each kernel");
  app.add_flag("--reproducible", keyfold_options().reproducible, "Ask Keyfold for ordered sums");
  app.add_flag("--cold", command.cold, "On CUDA, do not cache allocations");
  app.add_option("--json", command.json, "Write Google Benchmark's JSON to this file");
}

std::vector<Input> select_inputs(const Command& command) {
  const Size size = command.size == "small" ? Size::small : Size::large;
  const std::string set = command.set.empty() && command.files.empty() ? "suite" : command.set;
  std::vector<Input> inputs;
  if (set == "suite" || set == "all") inputs = suite_inputs(size, command.folder);
  if (set == "mesh" || set == "all")
    std::ranges::move(mesh_inputs(size), std::back_inserter(inputs));
  if (set == "untuned" || set == "all") {
    std::ranges::move(untuned_inputs(size, command.folder), std::back_inserter(inputs));
  }
  const Operation operation = operations.at(command.operation);
  std::erase_if(inputs, [&](const Input& input) { return !suits(input, operation); });
  std::ranges::transform(command.files, std::back_inserter(inputs), file_input);

  const std::regex wanted(command.inputs);
  std::erase_if(inputs, [&](const Input& input) { return !std::regex_match(input.name, wanted); });
  return inputs;
}

std::vector<Method> select_methods(const Command& command) {
  const std::regex wanted("(.*:)?(" + command.contenders + ")(:.*)?");
  std::vector<Method> methods = all_methods();
  std::erase_if(methods, [&](const Method& m) {
    return m.operation != operations.at(command.operation) || !std::regex_match(name_of(m), wanted);
  });
  return methods;
}

/// Every method on every input, with one input in memory at a time.
class Contest {
 public:
  explicit Contest(const Command& command)
      : inputs_(select_inputs(command)),
        methods_(select_methods(command)),
        settings_(command.settings) {
    if (inputs_.empty() || methods_.empty()) throw std::invalid_argument("nothing is selected");
    for (const Input& input : inputs_) {
      for (std::size_t m = 0; m < methods_.size(); ++m) {
        const std::string name = input.name + "/" + name_of(methods_[m]);
        const auto body = [this, &input, m](benchmark::State& state) { run(state, input, m); };
        benchmark::RegisterBenchmark(name.c_str(), body)
            ->UseManualTime()
            ->Iterations(1)
            ->Unit(benchmark::kMillisecond);
      }
    }
  }

  void print(std::ostream& out) const { print_table(out, methods_, table_); }
  /// No result was wrong, and Keyfold never failed. A peer may fail.
  [[nodiscard]] bool passed() const { return passed_; }

 private:
  void load(const Input& input) {
    operands_ = {};
    const Operation operation = methods_.front().operation;
    operands_ = operands_for(operation, input.make());
    checker_ = std::make_unique<Checker>(operation, operands_.A, operands_.B);
    loaded_ = &input;
    table_.push_back({input.name, operands_.A.rows, checker_->products(), 0, {}});
    table_.back().measurements.resize(methods_.size());
  }

  void run(benchmark::State& state, const Input& input, std::size_t m) {
    if (loaded_ != &input) load(input);
    Measurement result;
    while (state.KeepRunning()) {
      result = measure(methods_[m], operands_, *checker_, settings_);
      state.SetIterationTime(result.ms / 1e3);
    }
    if (result.outcome != Measurement::Outcome::timed) {
      state.SkipWithError(result.message.c_str());
      passed_ &= result.outcome == Measurement::Outcome::failed && is_peer(methods_[m]);
    }
    state.counters["products"] = static_cast<double>(checker_->products());
    state.counters["nnz"] = static_cast<double>(checker_->nnz());
    state.counters["repeats"] = result.repeats;
    if (is_keyfold(methods_[m])) {
      state.counters["workspace_bytes"] = static_cast<double>(result.workspace_bytes);
    }
    table_.back().nnz = checker_->nnz();
    table_.back().measurements[m] = std::move(result);
  }

  std::vector<Input> inputs_;
  std::vector<Method> methods_;
  Settings settings_;
  const Input* loaded_ = nullptr;
  Operands operands_;
  std::unique_ptr<Checker> checker_;
  std::vector<TableRow> table_;
  bool passed_ = true;
};

/// Names each benchmark on stderr as it ends, so that a crash can be placed.
struct Progress : benchmark::BenchmarkReporter {
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      std::cerr << run.run_name.function_name << ' ' << run.GetAdjustedRealTime() << " ms\n";
    }
  }
};

bool run_contest(const Command& command, std::string program) {
  std::string json_flag = "--benchmark_out=" + command.json;
  char* arguments[] = {program.data(), json_flag.data()};
  int count = command.json.empty() ? 1 : 2;
  benchmark::Initialize(&count, arguments);

  const std::string setting = command.operation + ", " + ExecutionSpace::name() + ", concurrency " +
                              std::to_string(ExecutionSpace().concurrency()) +
                              (command.cold ? ", cold allocator" : "") +
                              (command.settings.minimum ? ", least times" : ", medians");
  benchmark::AddCustomContext("setting", setting);
  if (!command.cold) enable_allocation_cache();

  Contest contest(command);
  Progress progress;
  benchmark::RunSpecifiedBenchmarks(&progress);
  benchmark::Shutdown();
  std::cout << setting << '\n';
  contest.print(std::cout);
  return contest.passed();
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    CLI::App app("Times Keyfold's sparse matrix product beside its peers.");
    bench::Command command;
    bench::declare_options(app, command);
    CLI11_PARSE(app, argc, argv);
    return bench::run_contest(command, argv[0]) ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << argv[0] << ": " << error.what() << '\n';
    return 2;
  }
}
