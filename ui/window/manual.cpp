#include "ui/window/manual.hpp"

#include <QDialog>
#include <QDir>
#include <QRegularExpression>
#include <QTextBlock>
#include <QTextBrowser>

#include "ui/common/widgets.hpp"

namespace cellreel::ui {
namespace {

/// Qt's Markdown has no anchors.
class ManualView : public QTextBrowser {
 public:
  void scrollToSection(const QString& wanted) {
    const auto letters = [](QString text) { return text.remove(QRegularExpression("[^a-zA-Z0-9]")).toLower(); };
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
      if (block.blockFormat().headingLevel() == 0 || letters(block.text()) != letters(wanted)) continue;
      moveCursor(QTextCursor::End);
      setTextCursor(QTextCursor(block));
    }
  }

  QVariant loadResource(int type, const QUrl& name) override {
    QVariant found = QTextBrowser::loadResource(type, name);
    if (type == QTextDocument::ImageResource) {
      QImage picture = QImage::fromData(found.toByteArray());
      constexpr int roomOfMargins = 60;
      const int shownWidth = std::min(picture.width(), width() - roomOfMargins);
      picture = picture.scaledToWidth(qRound(shownWidth * devicePixelRatio()), Qt::SmoothTransformation);
      picture.setDevicePixelRatio(devicePixelRatio());
      return picture;
    }
    return found.isNull() ? QObject::tr("This part lies beside the manual, in Cellreel's source.") : found;
  }

 protected:
  void doSetSource(const QUrl& name, QTextDocument::ResourceType /*type*/) override {
    QTextBrowser::doSetSource(name, QTextDocument::MarkdownResource);
    scrollToSection(name.fragment());
  }
};

std::vector<Findable> sections(const std::function<void(const QString& place)>& show) {
  std::vector<Findable> found;
  const QDir manual(":/docs");
  for (const QFileInfo& page : manual.entryInfoList({"*.md"}) + QDir(":/docs/reference").entryInfoList({"*.md"})) {
    QFile file(page.filePath());
    // The stages are found by themselves, and the other two pages are for programmers.
    if (QStringList{"stages", "architecture", "adding-a-stage"}.contains(page.baseName()) ||
        !file.open(QFile::ReadOnly))
      continue;
    const QStringList parts = QString(file.readAll()).split("\n## ");
    const QString pageTitle = parts.front().section('\n', 0, 0).mid(2);
    for (const QString& part : parts) {
      const QString title = part == parts.front() ? pageTitle : part.section('\n', 0, 0).remove('`');
      found.push_back({title, pageTitle, QObject::tr("manual"), part,
                       [show, place = manual.relativeFilePath(page.filePath()) + '#' + title] { show(place); }});
    }
  }
  return found;
}

}  // namespace

void showManual(QWidget& window, const QString& page) {
  auto* dialog = new QDialog(&window);
  dialog->setWindowTitle(QObject::tr("Manual"));
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  auto* view = named(new ManualView, QObject::tr("Manual"));
  view->setOpenExternalLinks(true);
  view->document()->setDocumentMargin(14);
  const auto showContents = [view] {
    showFinder(view, QObject::tr("Search the manual"), QObject::tr("Contents"),
               sections([view](const QString& place) { view->setSource(QUrl("qrc:/docs/" + place)); }));
  };
  QLayout* buttons = row({textButton(QObject::tr("Back"), [view] { view->backward(); }),
                          textButton(QObject::tr("Contents and search…"), showContents), nullptr,
                          textButton(QObject::tr("Close"), [dialog] { dialog->accept(); })});
  dialog->setLayout(column({view, buttons}, {.margins = usualMargins}));
  dialog->resize(QSize(860, 900).boundedTo(window.size() * 0.9));
  dialog->show();
  view->setSource(QUrl("qrc:/docs/" + page));
}

std::vector<Findable> manualSections(QWidget& window) {
  return sections([&window](const QString& place) { showManual(window, place); });
}

}  // namespace cellreel::ui
