#include "core/stages/families.hpp"

#include "core/base/statistics.hpp"

namespace cellreel::stages {

Frame applyStage(Worker& worker, std::string_view type, const Frame& input,
                 const std::map<std::string, Value>& values) {
  const StageType& stage = *findStageType(type);
  Arguments arguments = stage.defaults();
  for (const auto& [name, value] : values) arguments.values.at(name) = value;
  return stage.run({worker, arguments, {}, {input}, {}, 0});
}

Analysis measuring(std::string task, const std::string& parameter, std::vector<std::string> dependsOn,
                   const std::function<double(const AnalysisRun&, const Frame&)>& measure) {
  return {std::move(task), Reading::FewFrames, std::move(dependsOn),
          [parameter](const Arguments& given) { return given.is(parameter, "auto"); },
          [parameter, measure](const AnalysisRun& run) {
            std::vector<double> values;
            for (const int frame : run.sampleFrames()) values.push_back(measure(run, run.input(frame)));
            Findings findings;
            findings.values[parameter] = median(values);
            return findings;
          }};
}

}  // namespace cellreel::stages
