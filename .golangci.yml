version: "2"

run:
  build-tags: [oracle, cluster, full, install, manual]
  allow-parallel-runners: true

linters:
  default: standard
  enable: [depguard, errorlint, forbidigo, misspell, nilerr, nolintlint, revive, unconvert, unparam]
  settings:
    forbidigo:
      forbid:
        - {pattern: '^storage\.Remove$', msg: files are removed through internal/replace}
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point one way, as docs/architecture.md lists. In a rule, the longest
    # matching prefix decides, and what matches neither list is allowed.
    depguard:
      rules:
        beam:
          list-mode: lax
          files: ["!**/transforms/*.go", "!**/pipeline/**", "!**/cmd/**"]
          deny:
            - {pkg: github.com/apache/beam, desc: "only transforms, pipeline and cmd use Beam"}
            - {pkg: github.com/corpuspack/corpuspack/transforms, desc: it brings in Beam}
            - {pkg: github.com/corpuspack/corpuspack/pipeline, desc: it brings in Beam}
        file-access:
          list-mode: lax
          files: ["!$test", "!**/internal/storage/*.go", "!**/internal/mmap/*.go", "!**/internal/commit/*.go", "!**/internal/spill/*.go", "!**/internal/assets/*.go", "!**/internal/fence/lease.go", "!**/internal/cluster/*.go", "!**/transforms/worker.go", "!**/vectors/open.go", "!**/tokenizer/load.go", "!**/internal/testing/oracle/*.go", "!**/internal/testing/servers/*.go", "!**/scripts/release/*.go", "!**/cmd/**", "!**/bench/*.go"]
          deny:
            - {pkg: os$, desc: files are reached through internal/storage}
        leaves:
          list-mode: lax
          files: ["**/internal/match/*.go", "**/internal/storage/*.go", "**/internal/decompress/*.go", "**/internal/mmap/*.go", "**/internal/prefixcode/*.go", "**/internal/commit/*.go", "**/internal/npy/*.go", "**/internal/spill/*.go", "**/internal/view/*.go", "!$test"]
          allow: [github.com/corpuspack/corpuspack/internal/commit, github.com/corpuspack/corpuspack/internal/fault, github.com/corpuspack/corpuspack/internal/mmap]
          deny: &project
            - {pkg: github.com/corpuspack/corpuspack, desc: this layer may not import it}
        vocab:
          list-mode: lax
          files: ["**/vocab/*.go", "**/internal/lang/*.go", "**/internal/rulefile/*.go", "!$test"]
          allow:
            - github.com/corpuspack/corpuspack/internal/hugepage
            - github.com/corpuspack/corpuspack/internal/lang
            - github.com/corpuspack/corpuspack/internal/match
            - github.com/corpuspack/corpuspack/internal/rulefile
            - github.com/corpuspack/corpuspack/internal/view
          deny: *project
        document:
          list-mode: lax
          files: ["**/document/*.go", "!$test"]
          allow: [github.com/corpuspack/corpuspack/internal/view, github.com/corpuspack/corpuspack/vocab]
          deny: *project
        tokenizer:
          list-mode: lax
          files: ["**/tokenizer/**", "!$test"]
          allow:
            - github.com/corpuspack/corpuspack/document
            - github.com/corpuspack/corpuspack/internal/hugepage
            - github.com/corpuspack/corpuspack/internal/lang
            - github.com/corpuspack/corpuspack/internal/match
            - github.com/corpuspack/corpuspack/internal/rulefile
            - github.com/corpuspack/corpuspack/internal/view
            - github.com/corpuspack/corpuspack/vocab
          deny: *project
        clean:
          list-mode: lax
          files: ["**/clean/*.go", "!$test"]
          allow:
            - github.com/corpuspack/corpuspack/document
            - github.com/corpuspack/corpuspack/internal/match
            - github.com/corpuspack/corpuspack/internal/view
            - github.com/corpuspack/corpuspack/tokenizer
          deny: *project
        binder-and-huffman:
          list-mode: lax
          files: ["**/binder/**", "**/huffman/*.go", "!$test"]
          allow:
            - github.com/corpuspack/corpuspack/binder/internal
            - github.com/corpuspack/corpuspack/document
            - github.com/corpuspack/corpuspack/internal/prefixcode
            - github.com/corpuspack/corpuspack/internal/spill
            - github.com/corpuspack/corpuspack/internal/view
            - github.com/corpuspack/corpuspack/vocab
          deny: *project
        vectors:
          list-mode: lax
          files: ["**/vectors/**", "!$test"]
          allow:
            - github.com/corpuspack/corpuspack/document
            - github.com/corpuspack/corpuspack/internal/commit
            - github.com/corpuspack/corpuspack/internal/decompress
            - github.com/corpuspack/corpuspack/internal/fasttext
            - github.com/corpuspack/corpuspack/internal/kernel
            - github.com/corpuspack/corpuspack/internal/mmap
            - github.com/corpuspack/corpuspack/internal/npy
            - github.com/corpuspack/corpuspack/internal/view
            - github.com/corpuspack/corpuspack/vectors/internal
            - github.com/corpuspack/corpuspack/vocab
          deny: *project
        dedup:
          list-mode: lax
          files: ["**/dedup/*.go", "!$test"]
          allow:
            - github.com/corpuspack/corpuspack/document
            - github.com/corpuspack/corpuspack/internal/extsort
            - github.com/corpuspack/corpuspack/internal/figure
            - github.com/corpuspack/corpuspack/internal/match
            - github.com/corpuspack/corpuspack/internal/spill
            - github.com/corpuspack/corpuspack/internal/view
            - github.com/corpuspack/corpuspack/vocab
          deny: *project
        matcher:
          list-mode: lax
          files: ["**/matcher/**", "!$test"]
          allow:
            - github.com/corpuspack/corpuspack/document
            - github.com/corpuspack/corpuspack/internal/match
            - github.com/corpuspack/corpuspack/internal/view
            - github.com/corpuspack/corpuspack/matcher/internal
            - github.com/corpuspack/corpuspack/tokenizer
            - github.com/corpuspack/corpuspack/vocab
          deny: *project
        fasttext:
          list-mode: lax
          files: ["**/internal/fasttext/*.go", "**/internal/kernel/*.go", "!$test"]
          allow: [github.com/corpuspack/corpuspack/internal/kernel, github.com/corpuspack/corpuspack/internal/view]
          deny: *project
        dataset:
          list-mode: lax
          files: ["**/dataset/**", "**/internal/format/*.go", "**/internal/fence/*.go", "**/internal/layout/*.go", "**/internal/replace/*.go", "**/internal/status/*.go", "**/internal/shard/*.go", "!$test"]
          deny:
            - {pkg: github.com/corpuspack/corpuspack/input, desc: input builds on dataset}
        below-dataset:
          list-mode: lax
          files: ["**/dataset/manifest/*.go", "**/internal/format/*.go", "**/internal/fence/*.go", "**/internal/layout/*.go", "**/internal/replace/*.go", "**/internal/status/*.go", "**/internal/shard/*.go", "!$test"]
          allow: [github.com/corpuspack/corpuspack/dataset/manifest]
          deny:
            - {pkg: github.com/corpuspack/corpuspack/dataset, desc: dataset builds on this package}
        reading:
          list-mode: lax
          files: ["**/dataset/manifest/*.go", "**/dataset/internal/read/*.go", "**/dataset/internal/lookup/*.go", "!$test"]
          deny:
            - {pkg: github.com/corpuspack/corpuspack/internal/replace, desc: reading changes no file}
            - {pkg: github.com/corpuspack/corpuspack/internal/shard, desc: reading changes no file}
        any-format:
          list-mode: lax
          files: ["**/dataset/manifest/*.go", "**/dataset/internal/**", "**/internal/layout/*.go", "**/internal/shard/*.go", "!**/dataset/internal/merge/codebook.go", "!$test"]
          deny:
            - {pkg: github.com/corpuspack/corpuspack/binder, desc: a shard's format is reached through internal/format}
            - {pkg: github.com/corpuspack/corpuspack/huffman, desc: a shard's format is reached through internal/format}
        input-formats:
          list-mode: lax
          files: ["**/input/internal/**", "**/internal/conllu/*.go", "!$test"]
          allow:
            - github.com/corpuspack/corpuspack/document
            - github.com/corpuspack/corpuspack/input/internal
            - github.com/corpuspack/corpuspack/internal/tags
            - github.com/corpuspack/corpuspack/internal/view
            - github.com/corpuspack/corpuspack/vocab
          deny: *project
  exclusions:
    rules:
      - {linters: [forbidigo], path: '^internal/replace/|_test\.go$'}

formatters:
  enable: [gofmt]
