#include "ui/export/export_dialog.hpp"

#include <QApplication>
#include <QClipboard>
#include <QSettings>

#include "core/engine/backend_choice.hpp"
#include "core/engine/recipe/recipe_check.hpp"
#include "core/formats/frame_sink.hpp"
#include "core/jobs/batch/experiment.hpp"
#include "core/jobs/export/table_files.hpp"
#include "core/jobs/session/command_line.hpp"
#include "ui/common/ask_for_path.hpp"
#include "ui/common/qt_text.hpp"

namespace cellreel::ui {
namespace {

constexpr int kindRole = Qt::UserRole + 1;
constexpr int allPlanesRole = Qt::UserRole + 2;
constexpr int withTablesRole = Qt::UserRole + 4;
constexpr int shotRole = Qt::UserRole + 3;

struct Format {
  ExportKind kind;
  const char* title;
  const char* ending;
  bool holdsVolumes = true;
};
constexpr std::array formats{Format{ExportKind::Frames, "ImageJ TIFF", ".tif"},
                             Format{ExportKind::Frames, "OME-TIFF", ".ome.tif"},
                             Format{ExportKind::Frames, "OME-Zarr", ".ome.zarr"},
                             Format{ExportKind::Frames, "A folder of TIFF frames", "/t###.tif"},
                             Format{ExportKind::Frames, "A folder of PNG frames", "/t###.png", false},
                             Format{ExportKind::Frames, "ImageJ outlines", ".zip", false},
                             Format{ExportKind::Tables, "CSV", ".csv"},
                             Format{ExportKind::Tracks, "Cell Tracking Challenge folder", "_RES"},
                             Format{ExportKind::Tracks, "GEFF", ".geff"},
                             Format{ExportKind::Tracks, "TrackMate", ".xml"},
                             Format{ExportKind::Picture, "PNG", ".png"},
                             Format{ExportKind::Video, "MP4, H.264", ".mp4"},
                             Format{ExportKind::Video, "AVI, Motion JPEG", ".avi"}};

/// The longest of the formats' endings that the name has.
QString endingOf(const QString& name) {
  static const QRegularExpression ending(
      R"((/t###\.(tif|png)|(\.ome)?\.(tiff?|zarr)|\.(png|mp4|avi|zip|csv|geff|xml)|_RES)$)",
      QRegularExpression::CaseInsensitiveOption);
  return ending.match(name).captured();
}

QString usualEndingOf(const QString& name) {
  const QString ending = endingOf(name).toLower().replace("tiff", "tif").replace("_res", "_RES");
  return ending == ".zarr" ? ".ome.zarr" : ending;
}
QString stemOf(const QString& name) {
  return name.chopped(endingOf(name).size());
}

QString wordFor(Kind kind) {
  if (kind == Kind::Grey) return QObject::tr("filtered");
  return kind == Kind::Mask ? QObject::tr("masks") : QObject::tr("labels");
}

}  // namespace

ExportDialog::ExportDialog(QWidget* parent, Document& document, LivePreview& preview, Exporter& exporter,
                           double framesPerSecond)
    : QDialog(parent), document_(document), preview_(preview) {
  setWindowTitle(tr("Export"));
  setAttribute(Qt::WA_DeleteOnClose);
  listContents();
  for (QSpinBox* end : {named(first_, tr("First frame")), named(last_, tr("Last frame"))})
    end->setMaximum(document.frameCount() - 1);
  const auto setFrames = [this](FrameRange range) {
    first_->setValue(range.first);
    last_->setValue(range.last);
  };
  setFrames(document.range());
  frames_->setLayout(
      row({first_, plainLabel(tr("to")), last_, textButton(tr("All"), [=, this] { setFrames({0, last_->maximum()}); }),
           textButton(tr("This frame"), [=, this] { setFrames({document_.frame(), document_.frame()}); }), nullptr}));
  rate_->setRange(1, 120);
  rate_->setValue(qRound(framesPerSecond));
  QAbstractButton* browse = textButton(tr("Browse…"), [this] {
    askForPath(this, PathKind::ToSave, tr("Export to"), {}, path(), [this](const QString& chosen) {
      file_->setText(chosen);
      followTypedName();
    })->setOption(QFileDialog::DontConfirmOverwrite);
  });
  form_->addRow(tr("What"), named(what_, tr("What")));
  form_->addRow(tr("Frames"), frames_);
  form_->addRow(tr("Frames/s"), named(rate_, tr("Frames per second of the video")));
  form_->addRow(tr("Format"), named(format_, tr("Format")));
  form_->addRow(tr("File"), row({named(file_, tr("File")), browse}));
  copy_->setToolTip(
      tr("Copy the cellreel-cli line that writes the same file. Pictures and videos of the view have none."));
  named(export_, tr("Export"))->setDefault(true);
  named(note_, tr("Note"))->setMinimumHeight(2 * fontMetrics().lineSpacing());
  QLayout* buttons = row({copy_, nullptr, textButton(tr("Cancel"), [this] { reject(); }), export_});
  setLayout(column({form_, {note_, 1}, buttons}, {.margins = usualMargins}));
  setMinimumWidth(600);

  connect(what_, &QComboBox::currentIndexChanged, this, &ExportDialog::listFormats);
  connect(format_, &QComboBox::activated, this,
          [this] { file_->setText(stemOf(file_->text()) + format_->currentData().toString()); });
  connect(file_, &QLineEdit::textEdited, this, &ExportDialog::followTypedName);
  connect(file_, &QLineEdit::textChanged, this, &ExportDialog::check);
  for (QSpinBox* end : {first_, last_}) connect(end, &QSpinBox::valueChanged, this, &ExportDialog::check);
  connect(&document, &Document::movieChanged, this, &QDialog::reject);
  connect(export_, &QPushButton::clicked, this, [this, &exporter] {
    QSettings().setValue("folder", QFileInfo(path()).path());
    exporter.start(job());
    accept();
  });
  listFormats();
}

void ExportDialog::listContents() {
  const auto add = [this](const QString& text, ExportKind kind, int stages, Shot shot = Shot::Flat) {
    what_->addItem(text, stages);
    what_->setItemData(what_->count() - 1, static_cast<int>(kind), kindRole);
    what_->setItemData(what_->count() - 1, static_cast<int>(shot), shotRole);
  };
  const Recipe recipe = document_.usableRecipe();
  for (auto count = static_cast<int>(recipe.stages.size()); count > 0; --count) {
    const Stage& stage = recipe.stages[count - 1];
    if (!stage.enabled) continue;
    const QString word = wordFor(kindOf(recipe, count - 1));
    add(what_->count() == 0 && !findProblem(document_.recipe()) ? tr("The recipe's result: %1").arg(word)
                                                                : tr("After %1: %2").arg(qt(stage.id), word),
        ExportKind::Frames, count);
  }
  const auto all = static_cast<int>(recipe.stages.size());
  if (givesTables(recipe)) add(tr("Tables of measurements"), ExportKind::Tables, all);
  if (givesTables(recipe) && kindOf(recipe, all - 1) != Kind::Grey) {
    add(tr("Labels and tables together"), ExportKind::Frames, all);
    what_->setItemData(what_->count() - 1, true, withTablesRole);
  }
  if (trackedStage(recipe) >= 0) add(tr("Tracks, with their outlines"), ExportKind::Tracks, all);
  add(tr("The frames as recorded"), ExportKind::Frames, 0);
  if (const MovieInfo& info = document_.source().info(); info.channels * info.slices > 1) {
    what_->setItemData(what_->count() - 1, true, allPlanesRole);
    add(document_.source().isVolume() ? tr("Only this channel, as recorded")
                                      : tr("Only this channel and slice, as recorded"),
        ExportKind::Frames, 0);
  }
  add(tr("A picture of the view"), ExportKind::Picture, document_.shownStages());
  add(tr("A video of the view"), ExportKind::Video, document_.shownStages());
  if (!document_.source().isVolume()) return;
  add(tr("A picture of the 3-D view"), ExportKind::Picture, document_.shownStages(), Shot::Rendered);
  add(tr("A video of the 3-D view"), ExportKind::Video, document_.shownStages(), Shot::Rendered);
  add(tr("A turning video of the 3-D view"), ExportKind::Video, document_.shownStages(), Shot::Turning);
}

ExportKind ExportDialog::kind() const {
  return static_cast<ExportKind>(what_->currentData(kindRole).toInt());
}

bool ExportDialog::allPlanes() const {
  return what_->currentData(allPlanesRole).toBool();
}

int ExportDialog::stageCount() const {
  return what_->currentData().toInt();
}

QString ExportDialog::path() const {
  QString name = file_->text().trimmed();
  if (name.startsWith("~/")) name.replace(0, 1, QDir::homePath());
  const QString ending = format_->currentData().toString();
  return QDir(QSettings().value("folder").toString())
      .absoluteFilePath(usualEndingOf(name) == ending ? name : stemOf(name) + ending);
}

QString ExportDialog::tablePath() const {
  if (kind() == ExportKind::Tables) return path();
  return what_->currentData(withTablesRole).toBool() ? stemOf(path()) + ".csv" : QString();
}

ExportJob ExportDialog::job() const {
  const FrameRange range = kind() == ExportKind::Picture ? FrameRange{document_.frame(), document_.frame()}
                                                         : FrameRange{first_->value(), last_->value()};
  ExportRequest request{document_.source(), document_.recipe().upTo(stageCount()), path().toStdString(), range,
                        export_->property("replaces").toBool()};
  if (kind() == ExportKind::Frames && stageCount() == 0) request.recipe.markup = {};  // bad frames were recorded too
  if (const Recipe usable = document_.usableRecipe();
      kind() == ExportKind::Frames && stageCount() < std::ssize(usable.stages) &&
      std::ranges::count(measuredStages(usable), stageCount() - 1) > 0) {
    // Later stages may move and rename a measured one, and its labels must match its table.
    request.recipe = usable;
    request.stage = idOf(usable, stageCount() - 1);
  }
  request.allChannels = request.allSlices = allPlanes();
  request.table = tablePath().toStdString();
  if (kind() == ExportKind::Tables) request.path.clear();
  if (const QString ending = format_->currentData().toString(); kind() == ExportKind::Tracks) {
    Path& ofAGraph = ending == ".geff" ? request.geff : request.trackMate;
    request.path.swap(ending == "_RES" ? request.ctc : ofAGraph);
  }
  return {kind(), request, static_cast<double>(rate_->value()),
          static_cast<Shot>(what_->currentData(shotRole).toInt())};
}

void ExportDialog::listFormats() {
  format_->clear();
  for (const Format& format : formats)
    if (format.kind == kind() && (format.holdsVolumes || !document_.source().isVolume()) &&
        !(allPlanes() && QString(format.ending).contains('#')) &&
        (QString(format.ending) != ".zip" || kindOf(document_.recipe(), stageCount() - 1) != Kind::Grey))
      format_->addItem(QString("%1 (%2)").arg(format.title, format.ending), format.ending);
  format_->setCurrentIndex(greater(0, format_->findData(usualEndingOf(file_->text()))));
  QString stem = stemOf(file_->text());
  if (!nameChosen_) {
    const QFileInfo movie(QDir::cleanPath(qt(document_.movie().location)));
    const QDir folder(movie.exists() ? movie.absolutePath() : QSettings().value("folder").toString());
    const QString content = stageCount() == 0 ? tr("frames") : wordFor(kindOf(document_.recipe(), stageCount() - 1));
    stem = folder.absoluteFilePath(
        stemOf(movie.fileName()).replace(':', '-') + "-" +
        QStringList{content, tr("cells"), tr("tracks"), tr("view"), tr("view")}[static_cast<int>(kind())]);
  }
  file_->setText(stem + format_->currentData().toString());
  form_->setRowVisible(frames_, kind() != ExportKind::Picture);
  form_->setRowVisible(rate_, kind() == ExportKind::Video);
  check();
}

void ExportDialog::followTypedName() {
  nameChosen_ = true;
  if (const int index = format_->findData(usualEndingOf(file_->text())); index >= 0) format_->setCurrentIndex(index);
  check();
}

void ExportDialog::check() {
  const QFileInfo file(path().contains("/t###.") ? QFileInfo(path()).path() : path());
  std::vector<Path> existing;
  if (kind() == ExportKind::Frames ? !replacedBy(path().toStdString()).empty() : file.exists())
    existing.emplace_back(file.filePath().toStdString());
  QStringList removed;
  if (!tablePath().isEmpty()) {
    const TableNames names(tablePath().toStdString(), document_.recipe());
    std::ranges::copy_if(names.all(), std::back_inserter(existing), isThere);
    for (const Path& left : names.leftOfTheEarlierRun()) removed << qt(inQuotes(left.filename()));
  }
  const bool replaces = !existing.empty();
  QString obstacle;
  if (kind() != ExportKind::Picture && first_->value() > last_->value())
    obstacle = tr("The first frame lies after the last.");
  if (!file.dir().exists()) obstacle = tr("The folder '%1' does not exist.").arg(file.path());
  if (stemOf(file.fileName()).isEmpty()) obstacle = tr("Enter a name for the file.");
  QStringList notes;
  if (replaces) notes << tr("'%1' exists and will be replaced.").arg(qt(existing.front().filename().string()));
  if (replaces && !removed.isEmpty()) notes << tr("The earlier export's %1 will be removed.").arg(removed.join(", "));
  if (const auto problem = findProblem(document_.recipe()))
    notes
        << tr("The recipe stops at %1. %2").arg(qt(document_.recipe().stages[problem->stage].id), qt(problem->message));
  setTonedText(note_, obstacle.isEmpty() ? notes.join(' ') : obstacle,
               obstacle.isEmpty() ? Tone::Warning : Tone::Error);
  export_->setText(replaces ? tr("Replace") : tr("Export"));
  export_->setProperty("replaces", replaces);
  export_->setEnabled(obstacle.isEmpty());
  copy_->setEnabled(obstacle.isEmpty() && kind() < ExportKind::Picture);
}

void ExportDialog::copyCommand() {
  const ExportRequest request = job().request;
  const Engine& engine = chooseEngine(preview_.engines(), preview_.backend(), request.recipe, request.source.size());
  std::string line = commandLineFor(document_.movie(), request, engine.kind());
  setTonedText(note_, tr("The command is on the clipboard."), Tone::Quiet);
  // What a terminal takes as one pasted line.
  constexpr std::size_t longestLine = 4000;
  if (line.size() > longestLine) {
    const Path project = stemOf(path()).toStdString() + "-" + checksumOf(line) + std::string(projectExtension);
    try {
      saveProject({document_.movie(), request.recipe, {}}, project);
    } catch (const Error& error) {
      setTonedText(note_, qt(error.what()), Tone::Error);
      return;
    }
    line = commandLineFor(document_.movie(), request, engine.kind(), project);
    note_->setText(tr("The command is on the clipboard. It reads the recipe and the corrections from '%1'.")
                       .arg(qt(project.filename().string())));
  }
  QApplication::clipboard()->setText(qt(line));
}

}  // namespace cellreel::ui
