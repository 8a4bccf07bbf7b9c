# Installs or upgrades BetterCode for this user.
#   BETTERCODE_RELEASE_URL   the address of the release's files
#   BETTERCODE_INSTALL_DIR   where the program goes (default: %LOCALAPPDATA%\Programs\bettercode)

# A block of its own, so that `irm ... | iex` leaves no variable or preference in the caller's session.
& {
  $ErrorActionPreference = 'Stop'
  # Windows PowerShell downloads many times slower while it draws progress.
  $ProgressPreference = 'SilentlyContinue'

  # The release script writes the address here.
  $builtFor = ''

  $url = $(if ($env:BETTERCODE_RELEASE_URL) { $env:BETTERCODE_RELEASE_URL } else { $builtFor }).TrimEnd('/')
  if (-not $url) { throw "Set BETTERCODE_RELEASE_URL to the address of a release's files." }
  $bin = $env:BETTERCODE_INSTALL_DIR
  if (-not $bin) { $bin = Join-Path $env:LOCALAPPDATA 'Programs\bettercode' }
  # Windows on Arm runs the x64 build.
  $archive = 'bettercode-windows-x64.tar.gz'

  $work = (New-Item -ItemType Directory -Force (Join-Path $bin "download-$([guid]::NewGuid())")).FullName
  try {
    Write-Host "Downloading $url/$archive"
    foreach ($name in 'SHA256SUMS', $archive) {
      Invoke-WebRequest -UseBasicParsing "$url/$name" -OutFile (Join-Path $work $name)
    }
    $hash = (Get-FileHash -Algorithm SHA256 (Join-Path $work $archive)).Hash
    if (@(Get-Content (Join-Path $work 'SHA256SUMS')) -notcontains "$hash  $archive") {
      throw "The checksum of $archive does not match, so nothing was installed. Try again."
    }
    # A relative name, because Git's tar takes "C:" for a host.
    Push-Location $work
    try { tar -xzf $archive } finally { Pop-Location }
    if ($LASTEXITCODE) { throw "Could not unpack $archive." }
    $version = & (Join-Path $work 'bettercode.exe') --version
    if ($LASTEXITCODE) { throw 'The program does not start here, so nothing was installed.' }

    # A running program can be renamed, but neither replaced nor deleted.
    $program = Join-Path $bin 'bettercode.exe'
    if (Test-Path $program) { Move-Item $program (Join-Path $bin "replaced-$([guid]::NewGuid()).bettercode") }
    foreach ($name in 'bettercode.exe', 'LICENSE', 'THIRD-PARTY-LICENSES.txt') {
      Move-Item -Force (Join-Path $work $name) (Join-Path $bin $name)
    }
    Remove-Item (Join-Path $bin 'replaced-*.bettercode') -ErrorAction SilentlyContinue
  } finally {
    Remove-Item -Recurse -Force $work
  }

  Write-Host "Installed $version as $program"
  if ($env:OS -eq 'Windows_NT' -and ($env:PATH -split ';') -notcontains $bin) {
    # Through the registry, so that entries such as %USERPROFILE% stay unexpanded.
    $key = [Microsoft.Win32.Registry]::CurrentUser.OpenSubKey('Environment', $true)
    $path = $key.GetValue('Path', '', 'DoNotExpandEnvironmentNames')
    if (($path -split ';') -notcontains $bin) { $key.SetValue('Path', "$path;$bin".Trim(';'), 'ExpandString') }
    # Setting any variable this way tells running programs to read the environment again.
    [Environment]::SetEnvironmentVariable('BETTERCODE_INSTALLING', $null, 'User')
    $env:PATH += ";$bin"
    Write-Host "Added $bin to your PATH."
  }
}
