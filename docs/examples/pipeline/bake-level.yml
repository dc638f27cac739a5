# Copy to .github/workflows/. It bakes a level in four shards, merges them, fails where a spawn point is in a wall,
# and keeps the field with a picture. It expects sdfkiln's Debian package in tools/ of the repository.
name: Bake level

on: [push, pull_request]

permissions:
  contents: read

env:
  LEVEL: levels/level.gltf
  OPTIONS: --voxel-size 0.125 --band 8

defaults:
  run:
    shell: bash

jobs:
  shard:
    runs-on: ubuntu-latest
    container: debian:12
    strategy:
      matrix:
        shard: [0, 1, 2, 3]
    steps:
      - uses: actions/checkout@v4
      - name: Install sdfkiln
        run: apt-get update && apt-get install -y --no-install-recommends ./tools/sdfkiln_*.deb
      # Any earlier shard will do: sdf-bake finds out by content what it can keep.
      - uses: actions/cache@v4
        with:
          path: shards/${{ matrix.shard }}
          key: sdf-${{ matrix.shard }}-${{ github.sha }}
          restore-keys: sdf-${{ matrix.shard }}-
      - name: Bake
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        run: |
          read -ra options <<<"$OPTIONS"
          sdf-bake "$LEVEL" "${options[@]}" --strict --shard "$SHARD/$SHARDS" -o "shards/$SHARD"
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shards/${{ matrix.shard }}
          retention-days: 1

  check:
    needs: shard
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - name: Install sdfkiln
        run: apt-get update && apt-get install -y --no-install-recommends ./tools/sdfkiln_*.deb
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - name: Merge
        run: sdf-bake shards/* --merge -o field
      - name: Draw a preview
        run: sdf-raymarch field -o preview.png --size 640x360
      - name: Check the spawn points
        run: >-
          sdf-query collide field --points "$LEVEL" --include 'Spawn*' --radius 0.4 --height 1.8 --ground
          --fail-on hit --junit spawns.xml
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: level
          path: |
            field
            preview.png
            spawns.xml
