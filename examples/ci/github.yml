# Builds a CMake project with CUDA, runs its tests under `warploom check`, and shows the findings on the pull request.
# Copy it to .github/workflows/, and set the repository variable WARPLOOM_DEB to the address of Warploom's .deb.
name: CUDA tests
on: [push, pull_request]
permissions:
  contents: read
  security-events: write
jobs:
  check:
    runs-on: ubuntu-latest
    container: debian:bookworm
    steps:
      - name: Install
        env:
          WARPLOOM_DEB: ${{ vars.WARPLOOM_DEB }}
        run: |
          apt-get update
          apt-get install -y ca-certificates cmake curl git make
          curl -fL "$WARPLOOM_DEB" -o /tmp/warploom.deb
          apt-get install -y /tmp/warploom.deb
      - uses: actions/checkout@v4
      - name: Build
        run: |
          eval "$(warploom env)"
          cmake -B build
          cmake --build build -j "$(nproc)"
      - name: Test
        run: |
          warploom check --timeout 60 --sarif findings.sarif ctest --test-dir build --output-on-failure
      - name: Upload the findings
        if: ${{ !cancelled() && hashFiles('findings.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: findings.sarif
