#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

/// Cellreel as a library, on the CPU. What this header declares keeps working in later releases.
/// Failures are thrown as `std::exception`, with a message for the user.
namespace cellreel::api {

/// The fields mean what the arguments of `cellreel-cli run` mean.
struct Job {
  std::string movie;
  std::string recipe;
  /// Each is "ID.PARAM=VALUE".
  std::vector<std::string> settings{};
  std::optional<int> position{};
  std::optional<int> channel{};
  /// Where the frames, the measurements and the Cell Tracking Challenge's folder go; empty for none.
  std::string out{};
  std::string table{};
  std::string ctc{};
  bool overwrite = false;
  /// 0 for all.
  int threads = 0;
};

struct Report {
  int frames = 0;
  std::vector<std::string> notices;
  /// The values that the recipe left to the movie, by "ID.PARAM".
  std::map<std::string, double> derived;
  /// With a `table`: the columns of the table of frames, such as "count". A missing value is NaN.
  std::map<std::string, std::vector<double>> byFrame;
};

Report run(const Job& job);

}  // namespace cellreel::api
