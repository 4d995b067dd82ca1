package udf

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"
)

var errTooMuchOutput = fmt.Errorf("the program printed more than %d bytes", maxOutputBytes)

// process is a command that the end of its context kills, with all its children.
type process struct {
	*exec.Cmd
	stderr tail
}

func newProcess(ctx context.Context, command []string, env map[string]string, folder string) *process {
	p := &process{Cmd: exec.CommandContext(ctx, command[0], command[1:]...)}
	p.Dir, p.Stderr, p.WaitDelay = folder, &p.stderr, time.Second
	p.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}
	for name, value := range env {
		p.Env = append(p.Env, name+"="+value)
	}
	p.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p.Cancel = func() error { return syscall.Kill(-p.Process.Pid, syscall.SIGKILL) }
	return p
}

// explain adds to err the last that the process said.
func (p *process) explain(err error) error {
	if said := p.stderr.String(); said != "" {
		return fmt.Errorf("%w: %s", err, said)
	}
	return err
}

// output runs the process to its end.
func (p *process) output(input []byte) ([]byte, error) {
	var out capped
	p.Stdin, p.Stdout = bytes.NewReader(input), &out
	if err := p.Run(); err != nil {
		return nil, p.explain(cmp.Or(out.err, err))
	}
	return out.data, nil
}

// capped collects at most maxOutputBytes.
type capped struct {
	data []byte
	err  error
}

func (c *capped) Write(data []byte) (int, error) {
	if len(c.data)+len(data) > maxOutputBytes {
		c.err = errTooMuchOutput
		return 0, c.err
	}
	c.data = append(c.data, data...)
	return len(data), nil
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *tail) Write(data []byte) (int, error) {
	const kept = 2048
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, data...)
	t.data = t.data[max(0, len(t.data)-kept):]
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.ToValidUTF8(strings.TrimSpace(string(t.data)), "")
}

var errSurplus = errors.New("the program printed more rows than it was given")
