#include <fmt/ranges.h>
#include <set>

#include "cli/shared.hpp"
#include "course/run/gpu.hpp"
#include "course/run/ladder_run.hpp"
#include "course/run/python.hpp"
#include "report/shape.hpp"
#include "report/stage_result.hpp"

namespace ladder::cli {
namespace {

// Those named, and what each is measured against. All of them if none is named.
std::vector<const StageInfo*> chosen_stages(const Arguments& arguments) {
  std::set<const StageInfo*> chosen;
  for (const std::string& word : arguments.all("STAGE")) {
    chosen.insert({&find_stage(word), baseline_of(find_stage(word))});
  }
  chosen.erase(nullptr);
  if (chosen.empty()) {
    for (const StageInfo& stage : all_stages()) chosen.insert(&stage);
  }
  return {chosen.begin(), chosen.end()};
}

std::string filter_for(const std::vector<const StageInfo*>& stages) {
  std::set<std::string> jobs, names;
  for (const StageInfo* stage : stages) {
    jobs.insert(stage->job);
    names.insert(stage->name);
  }
  return fmt::format(
      "--benchmark_filter=^({})(_skewed)?/[a-z0-9]+/"
      "({}|cub[a-z_]*|global_atomics|reread|read|copy)/",
      fmt::join(jobs, "|"), fmt::join(names, "|"));
}

bool passes(const Arguments& arguments, std::string_view flag) {
  return std::any_of(
      arguments.passed_on.begin(), arguments.passed_on.end(),
      [&](const std::string& word) { return word.substr(0, word.find('=')) == flag; });
}

// Each of Google Benchmark's flags here would undo one of ours, and that would show only at the
// end.
void refuse_clashes(const Arguments& arguments) {
  constexpr std::pair<const char*, const char*> kClashes[] = {
      {"--out", "--benchmark_out"},        {"--out", "--benchmark_out_format"},
      {"--out", "--benchmark_list_tests"}, {"--out", "--help"},
      {"--json", "--benchmark_out"},       {"--json", "--benchmark_out_format"},
      {"--json", "--benchmark_format"},    {"--json", "--benchmark_list_tests"},
      {"STAGE", "--benchmark_filter"}};
  for (const auto& [ours, theirs] : kClashes) {
    if (!arguments.has(ours) || !passes(arguments, theirs)) continue;
    throw Error(fmt::format("{} and {} do not go together: leave one out", ours, theirs));
  }
  if (arguments.has("--rows") != arguments.has("--cols"))
    throw Error("--rows and --cols go together");
  if (arguments.has("--out")) require_writable(arguments.text("--out"));
  for (const std::string& word : arguments.passed_on) {
    if (word.starts_with("--benchmark_out=")) require_writable(word.substr(word.find('=') + 1));
  }
}

// With --n and a histogram's stage alone, the keys go into that stage's usual table.
std::string bins_meant(const Arguments& arguments) {
  if (const auto bins = arguments.count("--bins")) return std::to_string(*bins);
  const StageInfo& first = *chosen_stages(arguments).front();
  if (first.job != "histogram" || !arguments.has("--n")) return "";
  return first.size.substr(first.size.find('x') + 1);
}

// Unless a size or a suite was asked for, each stage is shown where its lesson applies.
std::vector<std::string> ladder_view(const Arguments& arguments) {
  for (const char* option : {"--n", "--bins", "--rows", "--sweep"}) {
    if (arguments.has(option)) return {};
  }
  if (arguments.has("--suite") && arguments.all("--suite") != std::vector<std::string>{"ladder"})
    return {};
  std::vector<std::string> view = {"--ladder"};
  for (const std::string& word : arguments.all("STAGE"))
    view.insert(view.end(), {"--lesson", find_stage(word).name});
  return view;
}

void print_tables(const fs::path& run, std::vector<std::string> view) {
  std::fflush(stdout);
  view.push_back(run);
  if (run_python("docs.bench", view) != kAllWell) throw Error("the run cannot be shown");
}

int measure(const Arguments& arguments) {
  // These choose Google Benchmark's own output in place of our table.
  bool raw = false;
  for (const char* flag : {"--benchmark_format", "--benchmark_out", "--benchmark_out_format",
                           "--benchmark_list_tests", "--help"}) {
    raw = raw || passes(arguments, flag);
  }
  const TempDir scratch;
  const fs::path results = scratch / "run.json";
  Program program{.argv = arguments.words_for(bench_options()),
                  .out = raw ? Stream::kInherit : Stream::kCapture,
                  .err = Stream::kInherit};
  if (arguments.has("--sweep")) program.argv.emplace_back("--suite=sweep");
  if (arguments.has("STAGE")) program.argv.push_back(filter_for(chosen_stages(arguments)));
  if (const std::string bins = bins_meant(arguments); !bins.empty() && !arguments.has("--bins"))
    program.argv.push_back("--bins=" + bins);
  program.argv.push_back("--benchmark_out=" + results.string());
  program.argv.insert(program.argv.end(), arguments.passed_on.begin(), arguments.passed_on.end());
  program.argv.insert(program.argv.begin(), Project::get().built(kBenchTarget));

  const Finished finished = run_program(program);
  if (finished.exit_code > kFoundWrong) throw Error("the benchmark " + describe_end(finished));
  if (!raw && !fs::exists(results))
    throw Error("Google Benchmark refused its flags:\n" + finished.out);
  if (arguments.has("--out")) write_file(arguments.text("--out"), read_file(results));
  if (arguments.has("--json")) {
    print_json(nlohmann::json::parse(read_file(results)));
  } else if (!raw) {
    print_tables(results, ladder_view(arguments));
  }
  return finished.exit_code;
}

bool asks_for(const Arguments& arguments, const std::string& suite) {
  return std::ranges::count(arguments.all("--suite"), suite) > 0;
}

// The sizes that were asked for, as a benchmark's name has them.
std::vector<std::string> own_sizes(const Arguments& arguments) {
  std::vector<std::string> sizes;
  const std::optional<uint64_t> n = arguments.count("--n");
  if (const std::string bins = bins_meant(arguments); !bins.empty()) {
    sizes.push_back(
        fmt::format("{}x{}", n.value_or(facts_of(JobKind::kHistogram).shown.n()), bins));
  } else if (n) {
    sizes.push_back(std::to_string(*n));
  }
  if (const auto rows = arguments.count("--rows")) {
    sizes.push_back(fmt::format("{}x{}", *rows, arguments.count("--cols").value_or(0)));
  }
  return sizes;
}

int show_recorded(const Arguments& arguments) {
  const std::string why = fmt::format("Timing needs a GPU ({}).", local_gpu().absence);
  if (arguments.has("--out") || passes(arguments, "--benchmark_out")) {
    throw Error(why + " There is no run to save");
  }
  const bool header = asks_for(arguments, "header") || asks_for(arguments, "summit");
  const bool warm = arguments.has("--warm");
  if (warm && !header) throw Error(why + " No such run is recorded");
  const char* name = header ? (warm ? "h100-header-warm.json" : "h100-header-cold.json")
                     : asks_for(arguments, "crossover") ? "h100-crossover.json"
                                                        : "h100.json";
  const fs::path path = Project::get().root() / "notes/results" / name;
  const std::string record = read_file(path);

  std::vector<std::string> view = ladder_view(arguments);
  for (const std::string& size : own_sizes(arguments)) {
    if (record.find("/" + size + "/") == record.npos)
      throw Error(why + " That size is not in the recorded run");
    view.insert(view.end(), {"--size", size});
  }
  nlohmann::json run = nlohmann::json::parse(record);
  const Runs runs =
      header ? Runs{} : run_stages(chosen_stages(arguments), "sim", sim_settings(arguments));
  for (const auto& [name, simulated] : runs) {
    view.insert(view.end(), {"--stage", name, what_fell(find_stage(name), runs)});
    run["counts"][name] = simulated.run.counts;
  }
  if (arguments.has("--json")) {
    fmt::print(stderr, "{} This is the recorded run.\n", why);
    run["recorded"] = true;
    print_json(run);
    return kAllWell;
  }
  fmt::print("{}\nThese times are {} in {}, not measured here.\n{}\n", why,
             paint(Colour::kBold, "recorded"), shown(path),
             header ? ""
                    : "The counts are this machine's, from the simulator, on each stage's small "
                      "default case.\n");
  print_tables(path, view);
  return kAllWell;
}

int bench(const Arguments& arguments) {
  chosen_stages(arguments);  // Refuses an unknown stage before anything is built.
  refuse_clashes(arguments);
  const bool needs_no_gpu = passes(arguments, "--benchmark_list_tests");
  return needs_no_gpu || local_gpu().usable() ? measure(arguments) : show_recorded(arguments);
}

}  // namespace

Command bench_command() {
  std::vector<Option> options = bench_options();
  options[0].choices = {"ladder", "sweep", "crossover", "header", "summit"};
  options.insert(
      options.end(),
      {{.name = "STAGE", .help = "Only these, each with the stage before it", .repeats = true},
       {"--sweep", "", "The same as --suite sweep"},
       {"--out", "FILE", "Save Google Benchmark's JSON"},
       json_option()});
  return {"bench",
          "Time the stages beside CUB and the hardware's limit",
          options,
          {"bench", "bench 13 14 --n 2^20 --warm", "bench --sweep --out mine.json",
           "bench -- --benchmark_repetitions=25"},
          bench,
          true};
}

}  // namespace ladder::cli
