package main

import "github.com/spf13/cobra"

func newSearchCommand() *cobra.Command { return &cobra.Command{Use: "search"} }
