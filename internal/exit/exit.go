// Package exit holds the plugin's exit codes and lets an error carry one.
package exit

import (
	"context"
	"errors"
	"fmt"
)

// Code is a process exit code. Scripts depend on these numbers.
type Code int

// The exit codes. After Usage and Refused the cluster is unchanged.
const (
	OK          Code = 0
	Failed      Code = 1
	Usage       Code = 2
	Refused     Code = 3
	NotReady    Code = 4
	Interrupted Code = 130
)

type codedError struct {
	code Code
	err  error
}

func (e *codedError) Error() string { return e.err.Error() }
func (e *codedError) Unwrap() error { return e.err }

// With gives err an exit code, overriding any that it wraps. A nil error stays nil.
func With(code Code, err error) error {
	if err == nil {
		return nil
	}
	return &codedError{code: code, err: err}
}

// Errorf formats an error that carries code.
func Errorf(code Code, format string, args ...any) error {
	return With(code, fmt.Errorf(format, args...))
}

// Silently ends the command with code and no message, for results that were already printed.
func Silently(code Code) error {
	return With(code, errors.New(""))
}

// CodeOf returns the code that the process should end with after err.
func CodeOf(err error) Code {
	var coded *codedError
	switch {
	case err == nil:
		return OK
	case errors.As(err, &coded):
		return coded.code
	case errors.Is(err, context.Canceled):
		return Interrupted
	default:
		return Failed
	}
}
