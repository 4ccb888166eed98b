// Package e2e tests Goursat as its users meet it: installed outside the checkout
// ("make test-install"), and through JupyterLab in a browser ("make test-browser").
//
// The installs need the network, git, and micromamba or conda; the browser test needs
// Chromium and chromedriver. Each test has a home folder of its own, and shares only the
// caches of Go and conda with the user. Screenshots go to out/e2e.
package e2e
