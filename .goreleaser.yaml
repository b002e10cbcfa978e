version: 2
project_name: hush

before:
  hooks:
    - mkdir -p completions
    - sh -c 'for shell in bash zsh fish; do go run . completion $shell > completions/hush.$shell; done'

builds:
  - id: linux
    goos: [linux]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=0]
    flags: &flags [-trimpath]
    ldflags: &ldflags ["-s -w -X hush/ui/cli.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  # The Keychain needs cgo, so these are built only on a Mac.
  - id: macos
    skip: '{{ ne .Runtime.Goos "darwin" }}'
    goos: [darwin]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=1]
    flags: *flags
    ldflags: *ldflags
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    files: [README.md, CHANGELOG.md, docs/*.md, docs/pictures/*, completions/*]

nfpms:
  - ids: [linux]
    formats: [deb, rpm]
    maintainer: The hush project
    description: Lets coding agents use secrets without seeing them.
    section: utils
    contents:
      - src: completions/hush.bash
        dst: /usr/share/bash-completion/completions/hush
      - src: completions/hush.fish
        dst: /usr/share/fish/vendor_completions.d/hush.fish
      - src: completions/hush.zsh
        dst: /usr/share/zsh/vendor-completions/_hush
        packager: deb
      - src: completions/hush.zsh
        dst: /usr/share/zsh/site-functions/_hush
        packager: rpm
      - src: README.md
        dst: /usr/share/doc/hush/README.md
      - src: docs/*.md
        dst: /usr/share/doc/hush/docs/
      - src: packaging/apparmor
        dst: /usr/share/hush/apparmor
        packager: deb
    overrides:
      deb:
        scripts:
          postinstall: packaging/postinstall.sh
          postremove: packaging/postremove.sh

checksum:
  name_template: checksums.txt

changelog:
  disable: true

# Publishing is left to whoever hosts the repository.
release:
  disable: true
