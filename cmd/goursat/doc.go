// Command goursat sets up the Goursat lab and runs its jobs without a browser.
//
// Results go to standard output and progress to standard error. Run
// "goursat help" for the list of subcommands.
package main
