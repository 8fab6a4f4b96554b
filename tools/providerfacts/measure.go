package main

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/provider"
)

const (
	// maxCrashes limits how often one type may cost a restart of its provider.
	maxCrashes = 2
	// Plans on the plugin framework are slow for a type of over largeType attributes, so its creation
	// and its edits each get fewPlans. What they do not reach stays unmeasured.
	largeType, fewPlans = 90, 24
)

// subject is a resource type under measurement.
type subject struct {
	server *plugin
	name   string
	schema *provider.Schema

	isLarge bool
	// plans counts those of the present stage.
	plans, crashes int
	// first is why the first plan failed, and fatal what ends the run.
	first, fatal error
}

// measure replaces the guesses in the schema with what the provider plans, where it will.
func (s *subject) measure(ctx context.Context) error {
	began := time.Now()
	s.isLarge = expandedSize(s.schema) > largeType
	all, valid := s.learn(ctx)
	base := measureCreation(s.schema, valid, func(set arguments) (cty.Value, bool) {
		answer, ok := s.plan(ctx, creation(set.object(s.schema)))
		return answer.planned, ok
	})
	creations := s.plans
	s.plans = 0
	if base == nil {
		slog.Debug("not measured", "type", s.name, "error", s.first)
	} else if len(all) > 0 {
		s.crashes = 0
		measureEdits(s.schema, valid, base, all, func(asked change) (plan, bool) { return s.plan(ctx, asked) })
	}
	slog.Debug("planned", "type", s.name, "creations", creations, "edits", s.plans, "crashes", s.crashes, "ms", time.Since(began).Milliseconds())
	return s.fatal
}

// learn lists the arguments to edit, and asks the provider which values they take.
func (s *subject) learn(ctx context.Context) ([]path, samples) {
	if isVast(s.schema) {
		return nil, nil
	}
	all, valid := leaves(s.schema, "", maxDepth), givenSamples(s.name, s.schema)
	full := valid.overlay(s.schema, valid.required(s.schema).object(s.schema), all, valid.pick(0))
	found, err := s.server.validate(ctx, s.name, s.schema.Type, full)
	s.note(err)
	valid.learn(s.schema, found)
	return all, valid
}

func (s *subject) plan(ctx context.Context, asked change) (plan, bool) {
	if s.fatal != nil || s.crashes >= maxCrashes || s.isLarge && s.schema.Measured && !s.schema.Legacy && s.plans >= fewPlans {
		return plan{}, false
	}
	s.plans++
	answer, err := s.server.plan(ctx, s.name, s.schema.Type, asked)
	if s.note(err); err == nil {
		s.schema.Legacy = answer.legacy
	} else if errors.Is(err, errCrashed) && !s.server.configured() {
		s.crashes = maxCrashes // it crashes for want of settings, whatever the arguments
	}
	return answer, err == nil
}

func (s *subject) note(err error) {
	switch {
	case errors.Is(err, errCrashed):
		s.crashes++
	case err != nil && !errors.Is(err, errRefused):
		s.fatal = err
	}
	if s.first == nil {
		s.first = err
	}
}
