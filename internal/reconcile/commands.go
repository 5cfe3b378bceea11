package reconcile

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/mulligan-ci/mulligan/internal/ci"
	"github.com/mulligan-ci/mulligan/internal/render"
	"github.com/mulligan-ci/mulligan/internal/store"
)

// maxRefusals bounds the replies that people without write access can draw in one thread.
const maxRefusals = 10

// answer is what becomes of a request. Its effect is committed with its state.
type answer struct {
	state  ci.RequestState
	reply  string
	effect func(store.Tx) error
}

func declined(reply string) answer { return answer{state: ci.RequestDeclined, reply: reply} }

// commands takes up, acknowledges and concludes the requests of one thread, in order.
func (w *worker) commands(ctx context.Context, thread int) error {
	requests, err := w.Store.Requests(ctx, w.repo.ID, thread)
	if err != nil {
		return err
	}
	// All are taken up before any is acknowledged, which may have to wait its turn.
	for i := range requests {
		if requests[i].State == ci.RequestNew {
			if err := w.take(ctx, &requests[i], requests[:i]); err != nil {
				return err
			}
		}
	}
	for _, request := range requests {
		if !request.Answered {
			if err := w.acknowledge(ctx, &request); err != nil {
				return err
			}
		}
		if request.State == ci.RequestOpen {
			if err := w.conclude(ctx, request); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *worker) take(ctx context.Context, request *ci.Request, earlier []ci.Request) error {
	if err := w.readConfig(ctx); err != nil {
		return err
	}
	result := declined("")
	if request.Answered = w.config.Observe; !request.Answered {
		var err error
		if result, err = w.weigh(ctx, request, earlier); err != nil {
			return err
		}
	}
	request.State, request.Reply = result.state, result.reply
	w.Log.InfoContext(ctx, "command", "repository", w.repo.FullName(), "verb", request.Verb, "sender", request.Sender, "state", request.State)
	return w.Store.Write(ctx, func(tx store.Tx) error {
		if result.effect != nil {
			if err := result.effect(tx); err != nil {
				return err
			}
		}
		return tx.UpdateRequest(ctx, *request)
	})
}

// weigh checks who asks, and fills in the request's Trusted and Head.
func (w *worker) weigh(ctx context.Context, request *ci.Request, earlier []ci.Request) (_ answer, err error) {
	if request.Trusted, err = w.Forge.CanWrite(ctx, w.repo.Repo, request.Sender); err != nil && !final(err) {
		return answer{}, err
	}
	var pull ci.Pull
	// The sweep has only a comment's address to tell a pull request by.
	if request.OnPull || (request.Trusted && (request.Verb == ci.Retry || request.Verb == ci.Soak || request.Verb == ci.Teach)) {
		if pull, err = w.readPull(ctx, request.Thread); err != nil && !missing(err) {
			return answer{}, err
		}
	}
	openToAuthor := request.Verb == ci.Help || request.Verb == ci.Invalid || (request.Verb == ci.Retry && w.config.Retry.Authors)
	if isAuthor := strings.EqualFold(pull.Author, request.Sender); !request.Trusted && (!isAuthor || !openToAuthor) {
		return limited(declined(render.NotAllowed(request.Sender, isAuthor, w.config.Retry.Authors)), earlier), nil
	}
	request.Head = pull.Commit
	result, err := w.carryOut(ctx, *request, pull, earlier)
	if !request.Trusted {
		result = limited(result, earlier)
	}
	return result, err
}

func limited(result answer, earlier []ci.Request) answer {
	replies := map[string]bool{}
	for _, request := range earlier {
		if !request.Trusted && request.Reply != "" {
			replies[request.Head+request.Reply] = true
		}
	}
	if len(replies) >= maxRefusals {
		result.reply = ""
	}
	return result
}

func (w *worker) carryOut(ctx context.Context, request ci.Request, pull ci.Pull, earlier []ci.Request) (answer, error) {
	done := func(effect func(store.Tx) error) (answer, error) {
		return answer{state: ci.RequestDone, effect: func(tx store.Tx) error {
			return errors.Join(effect(tx), w.wakeUmbrella(ctx, tx, false, 0))
		}}, nil
	}
	switch request.Verb {
	case ci.Help:
		return answer{state: ci.RequestDone, reply: render.Help}, nil
	case ci.Pause:
		return done(func(tx store.Tx) error { return tx.SetPaused(ctx, w.repo.ID, request.Sender) })
	case ci.Resume:
		return done(func(tx store.Tx) error { return tx.SetPaused(ctx, w.repo.ID, "") })
	case ci.Note:
		return done(func(tx store.Tx) error { return tx.AddNote(ctx, w.repo.ID, request) })
	case ci.Fixed:
		return w.takeFixed(ctx, request)
	case ci.Retry, ci.Soak, ci.Teach:
	default:
		return declined(request.Text), nil // the parser's own sentence, which quotes nothing
	}
	switch {
	case pull.Number == 0:
		return declined(render.OnlyOnPulls), nil
	case request.Verb == ci.Teach:
		return w.takeLesson(ctx, request, pull)
	case !pull.Open:
		return declined(render.Explain(ci.Decision{Ruling: ci.PullClosed})), nil
	case request.Verb == ci.Soak:
		return w.takeSoak(ctx, request, pull, earlier)
	}
	return w.takeRetry(ctx, request, pull, earlier)
}

// acknowledge reacts and replies. Somebody without write access who has had
// this refusal already gets nothing, so that nobody can make us write in bulk.
func (w *worker) acknowledge(ctx context.Context, request *ci.Request) (err error) {
	react := func(reaction ci.Reaction) error {
		if err := w.Forge.React(ctx, w.repo.Repo, request.Comment, reaction); !final(err) {
			return err
		}
		return nil
	}
	accepted, news := request.State != ci.RequestDeclined, false
	if accepted {
		err = react(ci.Accepted)
	}
	if err == nil && request.Reply != "" {
		news, err = w.say(ctx, request.Thread, request.Head+request.Reply, request.Reply)
	}
	if err == nil && !accepted && (news || request.Trusted) {
		err = react(ci.Declined)
	}
	if err != nil {
		return err
	}
	request.Answered = true
	return w.Store.Write(ctx, func(tx store.Tx) error { return tx.UpdateRequest(ctx, *request) })
}

// conclude closes a request whose errands have all ended, and says what could not be done.
func (w *worker) conclude(ctx context.Context, request ci.Request) error {
	errands, err := w.Store.Errands(ctx, request.ID)
	if err != nil || slices.ContainsFunc(errands, func(e ci.Errand) bool { return e.Ending == nil }) {
		return err
	}
	var undone []render.Undone
	request.State = ci.RequestDeclined
	for _, errand := range errands {
		if ruling := errand.Ending.Ruling; ruling == ci.Rerunning || request.Verb == ci.Soak {
			request.State = ci.RequestDone // a soak's results are in the comment
			continue
		}
		run, err := w.Store.Attempts(ctx, w.repo.ID, errand.Run)
		if err != nil {
			return err
		}
		undone = append(undone, render.Undone{Workflow: run.Workflow, Why: *errand.Ending})
	}
	if request.State == ci.RequestDone {
		undone = slices.DeleteFunc(undone, func(u render.Undone) bool { return u.Why.Ruling == ci.RunPassed || u.Why.Ruling == ci.Superseded })
	}
	if len(undone) > 0 && !w.config.Observe {
		request.Reply = render.NotRerun(undone)
		if _, err := w.say(ctx, request.Thread, request.Head+request.Reply, request.Reply); err != nil {
			return err
		}
	}
	return w.Store.Write(ctx, func(tx store.Tx) error {
		return errors.Join(tx.UpdateRequest(ctx, request), tx.Wake(ctx, w.issueSubject(ci.KindComment, request.Thread), w.Now()))
	})
}

// say replies in a thread, once for each occasion, and reports whether this was the once.
func (w *worker) say(ctx context.Context, thread int, occasion, text string) (bool, error) {
	id := digest(occasion)
	d := draft{thread: thread, key: "reply " + strconv.Itoa(thread) + " " + id, marker: render.ReplyMarker(id), text: text, start: true}
	post, err := w.Store.Post(ctx, w.repo.ID, d.key)
	if err != nil || post.GitHubID != 0 {
		return false, err
	}
	_, err = w.publish(ctx, d)
	return true, err
}
