package udf

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"os"
	"slices"

	"go.yaml.in/yaml/v3"

	"searchd/engine/types"
	"searchd/internal/errcode"
)

// Driver builds programs from source text.
type Driver struct {
	Name          string            `yaml:"name"`
	CreateCommand []string          `yaml:"create_command"`
	DropCommand   []string          `yaml:"drop_command"`
	Options       []string          `yaml:"options"` // that ENGINE = Name(...) may set
	Env           map[string]string `yaml:"env"`
}

// Order is what a driver is asked to build.
type Order struct {
	Name      string
	Arguments []types.Field
	Returns   *types.Type
	Options   map[string]string
	Source    string
}

// Build has the driver fill a new folder, and returns how to run what it made. A failure leaves no folder.
func (d Driver) Build(ctx context.Context, folder string, o Order) (p Program, err error) {
	arguments := make([][2]string, len(o.Arguments))
	for i, a := range o.Arguments {
		arguments[i] = [2]string{a.Name, a.Type.String()}
	}
	signature, _ := json.Marshal(arguments) // strings always encode
	command := append(slices.Clone(d.CreateCommand), "--name="+o.Name, "--arguments="+string(signature), "--returns="+o.Returns.String())
	for _, name := range slices.Sorted(maps.Keys(o.Options)) {
		if !slices.Contains(d.Options, name) {
			return p, errcode.BadArguments.Errorf("the driver %s has no option %s; it has %v", d.Name, name, d.Options)
		}
		command = append(command, "--"+name+"="+o.Options[name])
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return p, err
	}
	answer, err := d.run(ctx, command, folder, o.Source)
	if err == nil {
		decoder := yaml.NewDecoder(bytes.NewReader(answer))
		decoder.KnownFields(true)
		err = cmp.Or(decoder.Decode(&p), p.Check())
	}
	if err != nil {
		_ = os.RemoveAll(folder)
		return p, errcode.ProgramFailed.Errorf("the driver %s cannot build %s: %w", d.Name, o.Name, err)
	}
	return p, nil
}

// Remove undoes Build.
func (d Driver) Remove(ctx context.Context, folder, function string) (err error) {
	if len(d.DropCommand) > 0 {
		_, err = d.run(ctx, append(slices.Clone(d.DropCommand), "--name="+function), folder, "")
	}
	return cmp.Or(os.RemoveAll(folder), err)
}

func (d Driver) run(ctx context.Context, command []string, folder, input string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, buildTimeout)
	defer cancel()
	output, err := newProcess(ctx, command, d.Env, folder).output([]byte(input))
	return output, cmp.Or(context.Cause(ctx), err)
}
