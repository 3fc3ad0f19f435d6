appId: app.turnscope
productName: Turnscope
icon: assets/icon.png
electronDist: node_modules/electron/dist
# Codex, the hook command and the plugins' processes all need real files.
asar: false
npmRebuild: false
publish: null
files:
  - assets
  - examples
  - out
  - "!out/types"
  - "!node_modules/node{,-*}/**"
