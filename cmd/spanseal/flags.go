package main

import (
	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
)

// runFlags are those of every command that makes runs.
type runFlags struct {
	host.RunOptions
	failOnVerify bool
}

func addRunFlags(cmd *cobra.Command) *runFlags {
	f, flags := new(runFlags), cmd.Flags()
	flags.Var((*oneCorpus)(&f.Corpus), "corpus", "a folder, a document, a JSON Lines file, or the name of a corpus in spanseal.yaml")
	flags.StringArrayVar(&f.Include, "include", nil, "read only the files that match this `glob` (may repeat)")
	flags.StringVar(&f.Encoding, "encoding", "", "read text files that are not UTF-8 in the encoding of this `name`, such as windows-1252")
	flags.StringArrayVar(&f.Exclude, "exclude", nil, "leave out the files that match this `glob` (may repeat)")
	flags.StringVar(&f.Preset, "preset", "", "the `name` of a preset: lexical, semantic, multilingual, or one in spanseal.yaml")
	flags.Uint64Var(&f.Seed, "seed", 0, "the seed of the plugins' random numbers")
	flags.Var((*fuelAmount)(&f.Budget.Fuel), "fuel-budget", "stop a run once it has spent this much `fuel`")
	flags.Var((*byteSize)(&f.Budget.Disk), "disk-budget", "stop a run once it has recorded this much, such as 50MB")
	flags.DurationVar(&f.Budget.Time, "time-budget", 0, "stop a run once it has taken this long, such as 30s")
	flags.Var((*labels)(&f.Labels), "label", "log each asking with this `NAME=VALUE`, such as ticket=HR-1042 (may repeat)")
	addFailOnVerify(cmd, &f.failOnVerify)
	return f
}

// withModel adds the flags of a command that reasons.
func (f *runFlags) withModel(cmd *cobra.Command) *runFlags {
	cmd.Flags().StringVar(&f.Model.Name, "model", "", "reason with the model of this `name`; its key is in SPANSEAL_SECRET_MODEL_KEY")
	cmd.Flags().StringVar(&f.Model.URL, "model-url", "", "the `URL` of the model's OpenAI-compatible endpoint")
	return f
}

func addFailOnVerify(cmd *cobra.Command, into *bool) {
	cmd.Flags().BoolVar(into, "fail-on-verify", false, "exit with status 2 on a blocking finding, such as a rejected claim")
}

// status returns how a command ends that made a run.
func (f *runFlags) status(result *host.Result) error {
	switch {
	case !result.Done():
		return couldNot
	case f.failOnVerify && result.VerifyFailures > 0:
		return untrusted
	default:
		return nil
	}
}
