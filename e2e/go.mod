module github.com/goursat-lab/goursat/e2e

go 1.26.0
