#include "ui/window/file_commands.hpp"

#include <QMessageBox>
#include <QSettings>

#include "core/formats/demo/demo.hpp"
#include "core/jobs/export/refusals.hpp"
#include "core/jobs/export/result_recipe.hpp"
#include "ui/common/ask_for_path.hpp"
#include "ui/common/qt_text.hpp"

namespace cellreel::ui {
namespace {

void remember(const std::string& location) {
  constexpr int mostRecent = 10;
  if (isDemoName(location)) return;
  QStringList recent = QSettings().value("recent").toStringList();
  recent.removeAll(qt(location));
  recent.prepend(qt(location));
  QSettings().setValue("recent", recent.mid(0, mostRecent));
}

}  // namespace

FileCommands::FileCommands(QWidget& window, Document& document, MessageBar& messages)
    : QObject(&window), window_(window), document_(document), messages_(messages) {
  const auto opener = [this](PathKind kind, const QString& title) {
    return [=, this] { askForPath(&window_, kind, title, {}, {}, [this](const QString& path) { open(path); }); };
  };
  openActions_ = {window.addAction(tr("&Open…"), QKeySequence::Open, this,
                                   opener(PathKind::ToOpen, tr("Open a movie, recipe or project"))),
                  window.addAction(tr("Open &Folder…"), QKeySequence("Ctrl+Shift+O"), this,
                                   opener(PathKind::Folder, tr("Open a folder of frames")))};
  openActions_.front()->setIconText(tr("Open"));
  dressed(openActions_.front(), "open", tr("A movie, a recipe or a project."));
  demoActions_ = {window.addAction(tr("Cell &Sheet"), this, [this] { open("demo:sheet"); }),
                  window.addAction(tr("Dividing &Nuclei"), this, [this] { open("demo:nuclei"); }),
                  window.addAction(tr("Cells with &Foci"), this, [this] { open("demo:foci"); }),
                  window.addAction(tr("Scratch &Wound"), this, [this] { open("demo:wound"); }),
                  window.addAction(tr("&Calcium"), this, [this] { open("demo:calcium"); }),
                  window.addAction(tr("C&olony"), this, [this] { open("demo:colony"); }),
                  window.addAction(tr("&Embryo in 3-D"), this, [this] { open("demo:embryo"); }),
                  window.addAction(tr("Dose-Response &Plate"), this, [this] { open("demo:plate"); })};
  connect(&document, &Document::movieChanged, this, [this] {
    remember(document_.projectPath().empty() ? document_.movie().location : document_.projectPath().string());
    // After the messages of the movie before have been cleared.
    post(this, [this] { offerSequence(); });
  });
}

void FileCommands::offerSequence() {
  const int length = document_.source().info().sequenceLength;
  if (length == 0) return;
  MovieChoice sequence = document_.movie();
  sequence.options.sequence = true;
  messages_.offer(tr("This is one of %1 files named alike.").arg(length),
                  {tr("Open them as a movie"), [this, sequence] { document_.openMovie(sequence); }});
}

bool FileCommands::openProject(const Project& project, const Path& path) {
  const std::string location = project.movie.location;
  if (location.empty() || isDemoName(location) || isThere(location)) {
    document_.openProject(project, path);
    return true;
  }
  // The project's own name stays off the window until its movie is there, so that saving cannot spoil it.
  Recipe recipeAlone = project.recipe;
  recipeAlone.markup = {};
  document_.openProject({{}, recipeAlone, {}}, {});
  const auto finder = [=, this](PathKind kind) {
    return [=, this] {
      askForPath(&window_, kind, tr("Where is '%1'?").arg(QFileInfo(qt(location)).fileName()), {}, {},
                 [=, this](const QString& found) {
                   Project moved = project;
                   moved.movie.location = found.toStdString();
                   document_.openProject(moved, path);
                   document_.markUnsaved();
                 });
    };
  };
  messages_.say(tr("The project's movie is no longer at '%1'.").arg(qt(location)), Tone::Warning,
                {{tr("Find the file…"), finder(PathKind::ToOpen)}, {tr("Find the folder…"), finder(PathKind::Folder)}});
  return false;
}

void FileCommands::fill(QMenu& menu) {
  menu.addActions(openActions_);
  QMenu* recent = menu.addMenu(tr("Open &Recent"));
  connect(recent, &QMenu::aboutToShow, this, [this, recent] { listRecent(*recent); });
  menu.addMenu(tr("Open &Demo"))->addActions(demoActions_);
  addFollowing(menu);
  QAction* layOver = menu.addAction(tr("Lay Labels Over the &Movie…"), this, [this] {
    askForPath(&window_, PathKind::ToOpen, tr("Open a label image or an ImageJ ROI set"), {}, {},
               [this](const QString& path) { labels_.layOver(path); });
  });
  QAction* layTracks = menu.addAction(tr("Lay &Tracks Over the Movie…"), this, [this] {
    askForPath(&window_, PathKind::ToOpen, tr("Tracks from TrackMate, GEFF or the Cell Tracking Challenge"),
               tr("Tracks (*.xml *_track.txt zarr.json .zattrs);;All files (*)"), {},
               [this](const QString& path) { labels_.layTracksOver(path); });
  });
  for (QAction* action : {layOver, layTracks}) {
    action->setEnabled(false);
    connect(&document_, &Document::movieChanged, action, [action] { action->setEnabled(true); });
  }
  menu.addSeparator();
  dressed(menu.addAction(tr("&Save Project"), QKeySequence::Save, this, [this] { save(); }), "save")
      ->setIconText(tr("Save"));
  menu.addAction(tr("Save Project &As…"), QKeySequence("Ctrl+Shift+S"), this, [this] { saveProjectAs(); });
  menu.addAction(tr("&Load Recipe…"), this, [this] {
    askForPath(&window_, PathKind::ToOpen, tr("Load a recipe"),
               tr("Recipes and results (*.json *.tif *.tiff *.zip);;All files (*)"), {},
               [this](const QString& path) { useRecipe(path); });
  });
  menu.addAction(tr("Save Re&cipe…"), this, &FileCommands::saveRecipeAs);
}

void FileCommands::addFollowing(QMenu& menu) {
  QAction* follow = menu.addAction(tr("Follo&w"), QKeySequence("Ctrl+Shift+F"), &document_, &Document::setFollowing);
  dressed(follow, "follow", tr("Analyse the open movie live, while the microscope is still recording it."));
  follow->setCheckable(true);
  follow->setEnabled(false);
  connect(&document_, &Document::followingChanged, follow,
          [this, follow] { follow->setChecked(document_.following()); });
  connect(&document_, &Document::movieChanged, follow,
          [this, follow] { follow->setEnabled(!isDemoName(document_.movie().location)); });
}

QList<QAction*> FileCommands::recentActions() {
  QList<QAction*> actions;
  for (const QString& location : QSettings().value("recent").toStringList()) {
    if (!QFileInfo::exists(location)) continue;
    actions << new QAction(QFileInfo(location).fileName().replace("&", "&&"), this);
    actions.back()->setToolTip(plainTip(location));
    connect(actions.back(), &QAction::triggered, this, [this, location] { open(location); });
  }
  return actions;
}

void FileCommands::listRecent(QMenu& menu) {
  menu.clear();
  for (const QString& location : QSettings().value("recent").toStringList())
    menu.addAction(QString(location).replace("&", "&&"), this, [this, location] { open(location); });
  if (menu.isEmpty()) menu.addAction(tr("Nothing yet"))->setEnabled(false);
}

bool FileCommands::attempt(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const std::exception& error) {
    messages_.say(error.what(), Tone::Error);
    return false;
  }
}

void FileCommands::open(const QString& location) {
  const std::string name =
      (isDemoName(location.toStdString()) ? location : QDir::cleanPath(QFileInfo(location).absoluteFilePath()))
          .toStdString();
  if (extensionOf(name) == ".json")
    useRecipe(location);
  else if (extensionOf(name) != projectExtension && document_.markupUnsaved())
    afterSaving([this, name] { document_.openMovie({name}); });
  else if (extensionOf(name) != projectExtension)
    document_.openMovie({name});
  else
    attempt([&] { afterSaving([this, name, project = loadProject(name)] { openProject(project, name); }); });
}

void FileCommands::useRecipe(const QString& nameOrPath) {
  attempt([&] { document_.useRecipe(loadRecipeOrResult(nameOrPath.toStdString())); });
}

void FileCommands::afterSaving(const std::function<void()>& proceed) {
  if (!document_.modified()) {
    proceed();
    return;
  }
  auto* question = new QMessageBox(QMessageBox::Question, tr("Unsaved work"),
                                   tr("Save your recipe, settings and corrections as a project first?"),
                                   QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, &window_);
  question->setAttribute(Qt::WA_DeleteOnClose);
  connect(question, &QDialog::finished, this, [this, proceed](int answer) {
    if (answer == QMessageBox::Save) save(proceed);
    if (answer == QMessageBox::Discard) proceed();
  });
  question->open();
}

void FileCommands::save(const std::function<void()>& then) {
  if (document_.projectPath().empty())
    saveProjectAs(then);
  else if (document_.projectChangedElsewhere())
    messages_.say(tr("The project has been saved elsewhere since this window read it, so nothing was saved."),
                  Tone::Error,
                  {{tr("Save as…"), [this, then] { saveProjectAs(then); }},
                   {tr("Replace it"), [this, then] { saveProjectTo(document_.projectPath(), then); }}});
  else
    saveProjectTo(document_.projectPath(), then);
}

void FileCommands::saveProjectAs(const std::function<void()>& then) {
  const QString stem =
      document_.hasMovie() ? QFileInfo(qt(document_.movie().location)).baseName().replace(':', '-') : tr("project");
  askForPath(&window_, PathKind::ToSave, tr("Save the project"), tr("Projects (*.cellreel)"), stem + ".cellreel",
             [this, then](const QString& path) {
               // Projects are told from movies by their ending.
               const QString named = extensionOf(path.toStdString()) == projectExtension ? path : path + ".cellreel";
               if (named != path && QFileInfo::exists(named))
                 messages_.say(
                     tr("'%1' exists, so nothing was saved. To replace it, choose it by its full name.").arg(named),
                     Tone::Error);
               else
                 saveProjectTo(named.toStdString(), then);
             });
}

void FileCommands::saveProjectTo(const Path& path, const std::function<void()>& then) {
  if (!attempt([&] { saveProject(document_.project(), path); })) return;
  document_.markProjectSaved(path);
  remember(path.string());
  if (then) then();
}

void FileCommands::saveRecipeAs() {
  askForPath(&window_, PathKind::ToSave, tr("Save the recipe"), tr("Recipes (*.json)"), "recipe.json",
             [this](const QString& path) {
               attempt([&] {
                 if (document_.hasMovie()) refuseToReplace(document_.source().info(), path.toStdString());
                 saveRecipe(document_.recipe(), path.toStdString());
                 document_.markRecipeSaved();
               });
             });
}

}  // namespace cellreel::ui
