package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// warnOfRepeatedFlags warns of each flag that takes one value and was given different ones, since only the last counts.
func warnOfRepeatedFlags(command *cobra.Command) {
	last := map[string]string{}
	// The arguments have been parsed once, so this cannot fail. It sets nothing.
	_ = command.Flags().ParseAll(os.Args[1:], func(flag *pflag.Flag, value string) error {
		_, isList := flag.Value.(pflag.SliceValue)
		takesEach := isList || flag.Value.Type() == "func" // a function is called for each value
		if earlier, repeated := last[flag.Name]; repeated && earlier != value && !takesEach {
			warn([]string{fmt.Sprintf("--%s takes one value, so %q is used, and not %q", flag.Name, value, earlier)})
		}
		last[flag.Name] = value
		return nil
	})
}
