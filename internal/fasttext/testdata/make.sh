#!/usr/bin/env bash
# Trains the toy classifiers on the Universal Declaration of Human Rights, and records what fastText predicts with them.
# It takes the variables of the conformance tests.
set -euo pipefail
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
for code in de en es fr; do
  awk -v code=$code 'NF > 3 { print NR, "__label__" code, $0 }' "$CORPUSPACK_DATA/languages/$code.txt"
done | sort -n -s | cut -d' ' -f2- >"$work/train.txt"
fasttext() { "$CORPUSPACK_FASTTEXT" "$@" -input "$work/train.txt" -thread 1 -verbose 0 -epoch 100 -lr 0.5; }
fasttext supervised -output "$work/ova" -loss ova -dim 3 -bucket 101 -minCount 10 -wordNgrams 2 -minn 2 -maxn 3
fasttext supervised -output "$work/languages" -loss hs -dim 5 -bucket 20000 -minCount 5 -minn 1 -maxn 4
fasttext quantize -output "$work/languages" -cutoff 1000 -qnorm -retrain
cp "$work/ova.bin" .
cp "$work/languages.ftz" ../../../testdata
for model in ova.bin languages.ftz; do
  "$CORPUSPACK_FASTTEXT" predict-prob "$work/$model" texts.txt >$model.txt
done
