# Installs for one user, so that it needs no administrator. It takes VERSION, FILES and OUT.
Unicode true
Target amd64-unicode
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma
Name Cellreel
OutFile "${OUT}"
InstallDir "$LOCALAPPDATA\Programs\Cellreel"

!include MUI2.nsh
!define MUI_ICON "../../resources/cellreel.ico"
!define MUI_UNICON "${MUI_ICON}"
!define MUI_FINISHPAGE_RUN "$INSTDIR\bin\cellreel.exe"
!insertmacro MUI_PAGE_LICENSE "../../LICENSE"
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!define CLASSES "Software\Classes"
!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Cellreel"

!macro AddType TYPE TITLE
  WriteRegStr HKCU "${CLASSES}\${TYPE}" "" "${TITLE}"
  WriteRegStr HKCU "${CLASSES}\${TYPE}\DefaultIcon" "" "$INSTDIR\bin\cellreel.exe,0"
  WriteRegStr HKCU "${CLASSES}\${TYPE}\shell\open\command" "" '"$INSTDIR\bin\cellreel.exe" "%1"'
!macroend

# Movies keep the program that opens them now, and offer Cellreel under "Open with".
!macro ForEachMovie ACTION
  !insertmacro ${ACTION} .tif
  !insertmacro ${ACTION} .tiff
  !insertmacro ${ACTION} .nd2
  !insertmacro ${ACTION} .czi
  !insertmacro ${ACTION} .lif
!macroend
!macro Offer ENDING
  WriteRegStr HKCU "${CLASSES}\${ENDING}\OpenWithProgids" Cellreel.Movie ""
!macroend
!macro Withdraw ENDING
  DeleteRegValue HKCU "${CLASSES}\${ENDING}\OpenWithProgids" Cellreel.Movie
!macroend

!macro AnnounceTypes
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
  SetOutPath $INSTDIR
  File /r "${FILES}/*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\Cellreel.lnk" "$INSTDIR\bin\cellreel.exe"

  !insertmacro AddType Cellreel.Project "Cellreel project"
  !insertmacro AddType Cellreel.Movie "Microscope movie"
  WriteRegStr HKCU "${CLASSES}\.cellreel" "" Cellreel.Project
  !insertmacro ForEachMovie Offer
  !insertmacro AnnounceTypes

  WriteRegStr HKCU "${ENTRY}" DisplayName Cellreel
  WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${ENTRY}" DisplayIcon "$INSTDIR\bin\cellreel.exe"
  WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\uninstall.exe"'
SectionEnd

# Settings and taught models lie elsewhere, and stay. So does any file that the user has put here.
Section Uninstall
  Delete "$INSTDIR\bin\cellreel*.exe"
  Delete "$INSTDIR\bin\*.dll"
  Delete "$INSTDIR\bin\platforms\qwindows.dll"
  RMDir "$INSTDIR\bin\platforms"
  RMDir "$INSTDIR\bin"
  RMDir /r "$INSTDIR\share\doc\cellreel"
  RMDir "$INSTDIR\share\doc"
  RMDir "$INSTDIR\share"
  Delete "$INSTDIR\uninstall.exe"
  RMDir $INSTDIR
  Delete "$SMPROGRAMS\Cellreel.lnk"

  DeleteRegKey HKCU "${CLASSES}\Cellreel.Project"
  DeleteRegKey HKCU "${CLASSES}\Cellreel.Movie"
  DeleteRegKey HKCU "${CLASSES}\.cellreel"
  !insertmacro ForEachMovie Withdraw
  !insertmacro AnnounceTypes
  DeleteRegKey HKCU "${ENTRY}"
SectionEnd
