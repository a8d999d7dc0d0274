package main

import (
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/access"
)

func usersCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "users", GroupID: groupServe,
		Short:   "Say who may use the server, and for what",
		Example: "  spanseal users add ada --role asker --corpus policies\n  spanseal users list",
	}
	return a.group(cmd, usersAddCommand, usersListCommand, usersRemoveCommand)
}

func usersAddCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "add NAME", Args: needs("NAME"),
		Short: "Add a user, and print their token once",
		Long: `Add a user, and print their token once.

An asker uses the corpora that you name and reads their own runs, an auditor
reads and exports every run, and an admin does both. The name group:NAME gives
the role to that group of the identity provider, and has no token. Users are
kept in the artifacts folder, and a running server knows of them at once.`,
		Example: "  spanseal users add ada --role asker --corpus policies\n  spanseal users add group:audit --role auditor",
	}
	var user access.User
	flags := cmd.Flags()
	flags.StringVar((*string)(&user.Role), "role", "", "the user's `role`: asker, auditor or admin")
	flags.StringSliceVar(&user.Corpora, "corpus", nil, "let an asker use the corpus of this `name`; may be repeated")
	flags.StringSliceVar(&user.Plugins, "plugin", nil, "let an asker use the plugin of this `name`, which reaches files or the network; may be repeated")
	_ = cmd.MarkFlagRequired("role") // the flag exists
	cmd.RunE = a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
		user.Name = args[0]
		token, err := access.OpenUsers(h).Add(cmd.Context(), user)
		if err != nil {
			return err
		}
		a.err.line("Added %s, an %s, to %s.", user.Name, user.Role, nearby(h.Options().ArtifactsDir))
		a.err.remarkOnRights(user, h.Names())
		if token != "" {
			a.err.line("This token is not shown again:")
		}
		a.show(struct {
			Name  string      `json:"name"`
			Role  access.Role `json:"role"`
			Token string      `json:"token,omitzero"`
		}{user.Name, user.Role, token}, func(s *screen) {
			if token != "" {
				s.line("%s", token)
			}
		})
		return nil
	})
	return cmd
}

// remarkOnRights points out what may be a slip. It is no error, since a server
// may be given its corpus by a path, or another project.
func (s *screen) remarkOnRights(user access.User, names host.Names) {
	if user.Role == access.Asker && len(user.Corpora) == 0 {
		s.line("%s with no --corpus, they can ask only of documents that they send.", s.careful("note:"))
	}
	for _, corpus := range user.Corpora {
		if len(names.Corpora) > 0 && !slices.Contains(names.Corpora, corpus) {
			s.line("%s the project has no corpus %s, only %s.", s.careful("note:"), corpus, strings.Join(names.Corpora, ", "))
		}
	}
	for _, plugin := range user.Plugins {
		if !slices.Contains(names.Plugins, plugin) {
			s.line("%s the project has no plugin %s.", s.careful("note:"), plugin)
		}
	}
}

func usersListCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "list", Args: needs(),
		Short:   "List the users and their rights",
		Example: "  spanseal users list",
		RunE: a.withRuns(func(_ *cobra.Command, h *host.Host, _ []string) error {
			users, err := access.OpenUsers(h).List()
			if err != nil {
				return err
			}
			a.show(users, func(s *screen) { s.users(users, h.Options().ArtifactsDir) })
			return nil
		}),
	}
}

func (s *screen) users(users []access.User, dir string) {
	if len(users) == 0 {
		s.line("There are no users in %s.", nearby(dir))
		return
	}
	var rows [][]styled
	for _, user := range users {
		rows = append(rows, []styled{
			compose("%s", user.Name), compose("%s", user.Role), compose("%s", user.Added.Local().Format(time.DateOnly)),
			compose("%s", strings.Join(user.Corpora, ", ")), compose("%s", strings.Join(user.Plugins, ", ")),
		})
	}
	s.table([]string{"NAME", "ROLE", "ADDED", "CORPORA", "PLUGINS"}, rows)
}

func usersRemoveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "remove NAME", Args: needs("NAME"),
		Short:   "Revoke a user's token, or a group's role; their runs stay",
		Example: "  spanseal users remove ada",
		RunE: a.withRuns(func(cmd *cobra.Command, h *host.Host, args []string) error {
			if err := access.OpenUsers(h).Remove(cmd.Context(), args[0]); err != nil {
				return err
			}
			a.show(map[string]string{"removed": args[0]}, func(s *screen) { s.line("Removed %s.", args[0]) })
			return nil
		}),
	}
}
