#include "harness/bench/runner.hpp"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <sstream>

#include "harness/bench/ledger.hpp"
#include "harness/launcher.hpp"

namespace ladder::bench {
namespace {

constexpr double kSecondsPerRepetition = 0.008;

// What all the benchmarks of a run share.
struct Run {
  std::function<Timer&()> timer;
  Ledger ledger;
  size_t measured = 0;
  bool wrong = false;
  std::chrono::steady_clock::time_point last_progress = std::chrono::steady_clock::now();

  void show_progress(const std::string& name) {
    const auto now = std::chrono::steady_clock::now();
    if (now - last_progress < std::chrono::seconds(3)) return;
    last_progress = now;
    fmt::print(stderr, "bench: {} repetitions done, now {}\n", measured, name);
  }
};

// One entrant's benchmark. Google Benchmark counts only manual time toward its minimum, and would
// empty the cache round a 4 us kernel for minutes. So a repetition is one iteration, whose time is
// the median of as many samples as a pilot run found room for.
struct Measurement {
  Run& run;
  const Contest& contest;
  const Entrant& entrant;
  Entry entry;
  int samples = 0;
  std::string verdict, obstacle;

  void prepare() try {
    entry = entrant.prepare();
    if (entry.verify) {
      const Verdict found = entry.verify();
      verdict = verdict_name(found);
      run.wrong = run.wrong || (found == Verdict::kWrong && !entrant.bug);
    }
    samples = run.timer().samples_within(entry.launch, kSecondsPerRepetition);
  } catch (const KernelFault&) {
    throw;  // The device is unusable after one.
  } catch (const Error& error) {
    obstacle = error.what();
  }

  void operator()(benchmark::State& state) {
    run.show_progress(contest.name(entrant.who));
    if (samples == 0 && obstacle.empty()) prepare();
    if (!obstacle.empty()) return state.SkipWithError(obstacle.c_str());
    while (state.KeepRunning()) {
      const double seconds = run.timer().median_seconds(entry.launch, samples);
      state.SetIterationTime(seconds);
      state.counters["bytes_per_second"] = contest.bytes / seconds;
      run.ledger.record(contest, entrant, seconds);
    }
    state.counters["samples"] = samples;
    state.SetLabel(verdict);
    ++run.measured;
  }
};

// Holds results back until all are in, then passes them on in the ladder's order, with the
// ledger's comparisons added as counters.
class ComparingReporter : public benchmark::BenchmarkReporter {
 public:
  ComparingReporter(benchmark::BenchmarkReporter& inner, const Ledger& ledger)
      : inner_(inner), ledger_(ledger) {}

  bool ReportContext(const Context& context) override {
    inner_.SetOutputStream(&GetOutputStream());
    // Its warnings, of a debug build of the library or of CPU scaling, are about the host's clock.
    // Every time here is the GPU's.
    inner_.SetErrorStream(&about_host_);
    const bool go_on = inner_.ReportContext(context);
    for (std::string line; std::getline(about_host_, line);) {
      if (!line.starts_with("***WARNING***")) GetErrorStream() << line << '\n';
    }
    inner_.SetErrorStream(&GetErrorStream());
    return go_on;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    held_.insert(held_.end(), runs.begin(), runs.end());
  }

  void Finalize() override {
    std::ranges::stable_sort(held_, {}, &Run::family_index);
    for (Run& run : held_) {
      if (run.aggregate_name != "median" && run.repetitions > 1) continue;
      for (const auto& [key, value] : ledger_.comparisons(run.run_name.function_name)) {
        run.counters[key] = value;
      }
    }
    inner_.ReportRuns(held_);
    inner_.Finalize();
  }

 private:
  benchmark::BenchmarkReporter& inner_;
  const Ledger& ledger_;
  std::stringstream about_host_;
  std::vector<Run> held_;
};

benchmark::BenchmarkReporter& display_reporter([[maybe_unused]] const std::string& format) {
#if LADDER_HAS_DEFAULT_REPORTER
  return *benchmark::CreateDefaultDisplayReporter();
#else
  static benchmark::ConsoleReporter console(benchmark::ConsoleReporter::OO_None);
  static benchmark::JSONReporter json;
  static benchmark::CSVReporter csv;
  if (format == "csv") return csv;
  if (format == "json") return json;
  return console;
#endif
}

}  // namespace

int run_contests(const std::vector<Contest>& contests, Cache cache, const std::string& format,
                 bool json_file) {
  Run run{lazily<Timer>([cache] { return Timer(cache); })};
  for (const Contest& contest : contests) {
    for (const Entrant& entrant : contest.entrants) {
      benchmark::RegisterBenchmark(contest.name(entrant.who).c_str(),
                                   Measurement{run, contest, entrant})
          ->Iterations(1)
          ->UseManualTime()
          ->Unit(benchmark::kMicrosecond);
    }
  }
  benchmark::JSONReporter json;
  ComparingReporter display(display_reporter(format), run.ledger);
  ComparingReporter file(json, run.ledger);
  const size_t selected = benchmark::RunSpecifiedBenchmarks(&display, json_file ? &file : nullptr);
  benchmark::ClearRegisteredBenchmarks();  // Frees device memory while the runtime is still there.
  if (selected == 0) return 2;
  return run.wrong ? 1 : 0;
}

}  // namespace ladder::bench
