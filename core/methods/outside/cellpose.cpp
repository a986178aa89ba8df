#include "core/methods/outside/cellpose.hpp"

#include <fmt/format.h>

#include <condition_variable>
#include <list>
#include <mutex>

#include "core/base/child_process.hpp"
#include "core/base/error.hpp"
#include "core/base/json.hpp"
#include "core/base/key.hpp"
#include "core/base/on_exit.hpp"
#include "core/base/shell.hpp"
#include "core/base/text.hpp"
#include "core/methods/outside/cellpose_settings.hpp"

namespace cellreel {
namespace {

constexpr const char* cellposeScript =
#include "cellpose_server.inc"
    ;

/// One Python that runs the script. It starts with the first request, and again after a failure.
class CellposeServer {
 public:
  struct Answer {
    std::string text;
    std::string bytes;
  };

  explicit CellposeServer(Path python) : python_(std::move(python)) {}

  Answer ask(Json request, const std::vector<Frame>& planes, const std::stop_token& stop) {
    {
      std::unique_lock lock(mutex_);
      if (!turn_.wait(lock, stop, [&] { return !busy_; })) throw Cancelled();
      busy_ = true;
    }
    const OnExit release([&] {
      const std::scoped_lock lock(mutex_);
      busy_ = false;
      turn_.notify_all();
    });
    try {
      return exchange(request, planes, stop);
    } catch (const Cancelled&) {
      if (midMessage_) child_.reset();
      throw;
    } catch (const std::exception& error) {
      child_.reset();
      throw IoError(fmt::format("Cannot use Cellpose in {}. {}", inQuotes(python_), error.what()));
    }
  }

 private:
  Answer exchange(Json& request, const std::vector<Frame>& planes, const std::stop_token& stop) {
    throwIfStopped(stop);
    if (!child_ || !child_->isOurs()) child_.emplace(python_, std::vector<std::string>{"-c", cellposeScript});
    request["id"] = ++lastId_;
    send(request, planes, stop);
    while (true) {
      const Json header = nextHeader(stop);
      midMessage_ = true;
      std::string bytes = child_->read(header.at("bytes").get<std::size_t>(), stop);
      midMessage_ = false;
      // A request that was cancelled may still get its answer.
      if (header.at("id") != lastId_) continue;
      if (header.contains("error")) throw IoError(header.at("error").get<std::string>());
      return {header.at("text").get<std::string>(), std::move(bytes)};
    }
  }

  void send(Json request, const std::vector<Frame>& planes, const std::stop_token& stop) {
    request["bytes"] = planes.empty() ? 0 : planes.size() * planes.front().bytes();
    midMessage_ = true;
    child_->write(jsonText(request, -1) + "\n", stop);
    for (const Frame& plane : planes) child_->write({plane.data<char>(), plane.bytes()}, stop);
    midMessage_ = false;
  }

  Json nextHeader(const std::stop_token& stop) {
    constexpr std::string_view mark = "cellreel:";
    try {
      std::string line;
      while (!line.starts_with(mark)) line = child_->readLine(stop);
      return parseJson(line.substr(mark.size()));
    } catch (const Cancelled&) {
      // The work stops and the model stays loaded, since the window cancels with every edit.
      send({{"do", "cancel"}, {"id", lastId_}}, {}, stop);
      throw;
    }
  }

  Path python_;
  std::mutex mutex_;
  std::condition_variable_any turn_;
  bool busy_ = false;
  // The rest belongs to the thread whose turn it is.
  std::optional<ChildProcess> child_;
  i64 lastId_ = 0;
  bool midMessage_ = false;
};

/// All movies, lanes and backends share a model's process, which may hold gigabytes.
std::shared_ptr<CellposeServer> cellposeServerFor(const Path& python, Key model) {
  constexpr std::size_t mostAlive = 3;
  static std::mutex mutex;
  static std::list<std::pair<Key, std::shared_ptr<CellposeServer>>> newestFirst;
  const std::scoped_lock lock(mutex);
  const Key key = keyOf(python.string(), model);
  const auto found = std::ranges::find_if(newestFirst, [&](const auto& entry) { return entry.first == key; });
  if (found != newestFirst.end())
    newestFirst.splice(newestFirst.begin(), newestFirst, found);
  else
    newestFirst.emplace_front(key, std::make_shared<CellposeServer>(python));
  if (newestFirst.size() > mostAlive) newestFirst.pop_back();
  return newestFirst.front().second;
}

Path requiredCellposePython() {
  Path python = cellposePython();
  if (python.empty())
    throw InputError(
        "Cellreel does not know where Cellpose is installed. Press Choose Installation in the stage's settings, or "
        "run: cellreel-cli cellpose --python PATH");
  return python;
}

Path existingCellposeModel(const Path& file) {
  if (!isFile(file))
    throw InputError(fmt::format("There is no model file {}. For a model that Cellpose lists, write cellpose:{}.",
                                 inQuotes(file), file.filename().string()));
  return fullPath(file);
}

/// Every request names its model, since it may be the first that a new process gets.
Json cellposeRequest(const char* work, const Path& file, const std::string& name) {
  Json request{{"do", work}, {"file", file.string()}, {"name", name}, {"trusted", Json::array()}};
  if (file.empty()) return request;
  for (const auto& [digest, reminder] : CellposeSettings::load().trusted) request["trusted"].push_back(digest);
  request["untrusted"] = fmt::format(
      "The model {} was not loaded, since such a file can hold code and you have not trusted this one. If you know who "
      "made it, press Trust Model in the stage's settings, or run: {}",
      inQuotes(file), cliLine({"cellpose", "--trust", file.string()}));
  return request;
}

}  // namespace

CellposeModel::CellposeModel(Path file, std::string name, const std::stop_token& stop)
    : python_(requiredCellposePython()),
      file_(std::move(file)),
      name_(std::move(name)),
      stamp_(file_.empty() ? "" : stampOf(file_)),
      identity_(cellposeServerFor(python_, keyOf(file_.string(), name_, stamp_))
                    ->ask(cellposeRequest("open", file_, name_), {}, stop)
                    .text) {}

CellposeModel CellposeModel::inFile(const Path& file, const std::stop_token& stop) {
  return {existingCellposeModel(file), {}, stop};
}

CellposeModel CellposeModel::named(const std::string& name, const std::stop_token& stop) {
  return {{}, name, stop};
}

void CellposeModel::segment(const std::vector<Frame>& planes, double diameterPx, const Frame& labels,
                            const std::stop_token& stop) const {
  Json request = cellposeRequest("segment", file_, name_);
  request.update({{"width", labels.width()}, {"height", labels.height()}, {"diameter", diameterPx}});
  const auto answer = cellposeServerFor(python_, keyOf(file_.string(), name_, stamp_))->ask(request, planes, stop);
  if (answer.text != identity_)
    throw IoError(fmt::format("The model was {}, and is now {}. Start Cellreel again.", identity_, answer.text));
  if (answer.bytes.size() != labels.bytes()) throw IoError("Cellpose's labels do not have the frame's size.");
  std::memcpy(labels.data(), answer.bytes.data(), labels.bytes());
}

std::string cellposeVersion(const std::stop_token& stop) {
  return CellposeServer(requiredCellposePython()).ask({{"do", "version"}}, {}, stop).text;
}

std::string chooseCellpose(const Path& installation, const std::stop_token& stop) {
  const Path python = pythonAt(fullPath(installation));
  std::string version = CellposeServer(python).ask({{"do", "version"}}, {}, stop).text;
  CellposeSettings settings = CellposeSettings::load();
  settings.python = python;
  settings.save();
  return version;
}

std::string digestOfCellposeModel(const Path& file, const std::stop_token& stop) {
  const Json request{{"do", "digest"}, {"file", existingCellposeModel(file).string()}};
  return CellposeServer(requiredCellposePython()).ask(request, {}, stop).text;
}

void trustCellposeModel(const std::string& digest, const Path& file) {
  CellposeSettings settings = CellposeSettings::load();
  settings.trusted[digest] = plainFullPath(file).string();
  settings.save();
}

}  // namespace cellreel
