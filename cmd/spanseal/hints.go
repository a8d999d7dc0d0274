package main

import "strings"

// flagOf pairs each Go option that the library's advice may name with the flag
// that sets it here.
var flagOf = []string{
	"Addition.Command", "--command",
	"Addition.Config", "--config KEY=VALUE",
	"Addition.Description", "--description",
	"Addition.Name", "--name",
	"Addition.Upgrade", "--upgrade",
	"Allowance.Disk", "--max-disk",
	"Allowance.Pace", "`spanseal worker --rate`",
	"Budget.Time", "--time-budget",
	"BuildOptions.Portable", "--portable",
	"Config.Links", "--link NAME=FILE",
	"ExportOptions.WithContext", "--with-context",
	"ExportOptions.WithHidden", "--with-hidden",
	"fleet.Options.CA", "--nats-ca",
	"fleet.Options.Cert", "--nats-cert",
	"fleet.Options.Credentials", "--nats-creds",
	"fleet.Options.Key", "--nats-key",
	"ForcePush", "--force",
	"Model.Name", "--model NAME",
	"Model.URL", "--model-url URL",
	"Options.ArtifactsDir", "--artifacts-dir",
	"Options.Keys", "--key",
	"Options.MaxFuel", "--max-fuel",
	"Options.MaxMemory", "--max-memory",
	"Period.Checkpoints", "--checkpoint",
	"PullOptions.From", "--from",
	"RecheckOptions.Outside", "--outside",
	"Recording.Clock", "--allow-clock",
	"Recording.Hosts", "--allow-host",
	"Recording.Secrets", "--allow-secret",
	"Recording.Wait", "--allow-wait",
	"RunOptions.Corpus", "--corpus",
	"TestOptions.Record", "--record",
}

// inFlags returns the library's advice as it applies to the command line.
func inFlags(advice string) string { return strings.NewReplacer(flagOf...).Replace(advice) }
