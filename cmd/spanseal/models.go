package main

import (
	"cmp"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/models"
)

func modelsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "models", GroupID: groupProject,
		Short:   "Get and keep the models that let spanseal answer by meaning",
		Example: "  spanseal models list\n  spanseal models pull",
	}
	return a.group(cmd, modelsPullCommand, modelsListCommand, modelsRemoveCommand)
}

// takesSet makes the name of a set a command's one, optional argument.
func takesSet(cmd *cobra.Command) *cobra.Command {
	cmd.ValidArgs = []string{models.English, models.Multilingual, models.Project}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		return needs("SET")(cmd, args)
	}
	return cmd
}

func modelsPullCommand(a *app) *cobra.Command {
	cmd := takesSet(&cobra.Command{
		Use:   "pull [SET]",
		Short: "Download a set of models: english, unless you name multilingual",
		Long: `Download a set of models: english, unless you name multilingual.

It also gets the models that spanseal.yaml names; the set "project" is only those.
They are kept in SPANSEAL_MODELS, or else in your data folder. HF_ENDPOINT,
HF_TOKEN and proxy variables are followed. Pulling again goes on with a broken
download, and mends a damaged model.`,
		Example: "  spanseal models pull\n  spanseal models pull multilingual\n  spanseal models pull --from /media/models",
	})
	var options models.PullOptions
	cmd.Flags().StringVar(&options.From, "from", "", "read the publishers' files from this `folder`, and use no network")
	cmd.RunE = a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
		options.Set = cmp.Or(strings.Join(args, ""), models.English)
		if !a.json {
			options.Pulled = a.out.pulled
		}
		pulled, err := models.Pull(cmd.Context(), h, options)
		if err != nil {
			return err
		}
		a.show(pulled, func(s *screen) {
			s.line("%s in %s.", count(len(pulled), "model"), nearby(h.Options().ModelsDir))
			switch options.Set {
			case models.English:
				s.line("The preset semantic uses them, as does default unless a project file or a lock says otherwise.")
			case models.Multilingual:
				s.line("Ask with --preset multilingual.")
			}
		})
		return nil
	})
	return cmd
}

func (s *screen) pulled(model models.Model, fresh bool) {
	done := s.dim("Kept  ")
	if fresh {
		done = s.good("Pulled")
	}
	s.line("%s %-8s  %s (%s, licence: %s)", done, model.Role, model.Name, humanize.Bytes(uint64(model.Size)), licenceOf(model))
}

func licenceOf(model models.Model) string { return cmp.Or(model.Licence, "see its publisher") }

func modelsListCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "list", Args: needs(),
		Short:   "List the models with their licences, and check those that are pulled",
		Example: "  spanseal models list",
		RunE: a.withHost(func(_ *cobra.Command, h *host.Host, _ []string) error {
			listed, err := models.List(h)
			if err != nil {
				return err
			}
			a.show(listed, func(s *screen) { s.models(listed) })
			return nil
		}),
	}
}

func (s *screen) models(listed []models.Model) {
	var rows [][]styled
	for _, model := range listed {
		var state styled
		switch {
		case model.State == models.Pulled:
			state = compose("%s, %s", s.good("pulled"), humanize.Bytes(uint64(model.Size)))
		case model.State == models.Damaged:
			state = compose("%s: pull it again", s.bad("damaged"))
		case model.Download > 0:
			state = s.dim(humanize.Bytes(uint64(model.Download)) + " to download")
		default:
			state = s.dim("not pulled")
		}
		rows = append(rows, []styled{compose("%s", model.Set), compose("%s", model.Role), compose("%s", model.Name), compose("%s", licenceOf(model)), state})
	}
	s.table([]string{"SET", "ROLE", "MODEL", "LICENCE", "STATE"}, rows)
}

func modelsRemoveCommand(a *app) *cobra.Command {
	return takesSet(&cobra.Command{
		Use:     "remove [SET]",
		Short:   "Delete one set of models, or every set; sealed runs keep those that they used",
		Example: "  spanseal models remove multilingual",
		RunE: a.withHost(func(_ *cobra.Command, h *host.Host, args []string) error {
			removed, err := models.Remove(h, strings.Join(args, ""))
			if err != nil {
				return err
			}
			a.show(map[string]int64{"bytes": removed}, func(s *screen) {
				s.line("Removed %s from %s.", humanize.Bytes(uint64(removed)), nearby(h.Options().ModelsDir))
			})
			return nil
		}),
	})
}

// suggestModels tells a person who has just had an answer by words alone what
// models would add.
func (a *app) suggestModels(h *host.Host, options host.RunOptions) {
	if !a.json && h.LacksModels(options) {
		a.err.line("%s this search went by words alone; `spanseal models pull` lets it match by meaning too.", a.err.dim("note:"))
	}
}
