; A per-user installer. installer/build.py defines VERSION, BUNDLE, ICON and TARGET.
Unicode true
!include MUI2.nsh

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Cellocate"

Name "Cellocate ${VERSION}"
OutFile "${TARGET}"
RequestExecutionLevel user
; The user's data is in $LOCALAPPDATA\Cellocate, which nothing here touches.
InstallDir "$LOCALAPPDATA\Programs\Cellocate"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "$INSTDIR\cellocate-window.exe"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE "English"

Section
  RMDir /r "$INSTDIR\_internal" ; an older version's libraries
  SetOutPath "$INSTDIR"
  File /r "${BUNDLE}\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\Cellocate.lnk" "$INSTDIR\cellocate-window.exe"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "Cellocate"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "$INSTDIR\cellocate-window.exe"
  WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
SectionEnd

; Only what was installed, in case the user has saved files beside it.
Section Uninstall
  RMDir /r "$INSTDIR\_internal"
  Delete "$INSTDIR\cellocate.exe"
  Delete "$INSTDIR\cellocate-window.exe"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Cellocate.lnk"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
SectionEnd
