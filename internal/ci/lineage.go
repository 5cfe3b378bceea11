package ci

// Current reports whether the execution's result stands in the latest attempt.
func (r Run) Current(job Job) bool { return job.LastAttempt >= r.Latest().Number }

// Job returns the execution with the given key.
func (r Run) Job(key string) (Job, bool) {
	for _, job := range r.Jobs {
		if job.Key == key {
			return job, true
		}
	}
	return Job{}, false
}

// Next returns the execution of the same job that followed this one.
func (r Run) Next(job Job) (Job, bool) {
	return r.nearest(job, func(other Job) int { return other.Attempt - job.LastAttempt })
}

// Previous returns the execution of the same job that this one followed.
func (r Run) Previous(job Job) (Job, bool) {
	return r.nearest(job, func(other Job) int { return job.Attempt - other.LastAttempt })
}

// nearest returns the namesake at the least positive distance. Of several jobs
// that share a name it prefers a red one, so that no pass is taken for granted.
func (r Run) nearest(job Job, distance func(Job) int) (best Job, found bool) {
	for _, other := range r.Jobs {
		d := distance(other)
		if d <= 0 || other.Name != job.Name || other.Result == Skipped {
			continue
		}
		if !found || d < distance(best) || (d == distance(best) && other.Result.Red()) {
			best, found = other, true
		}
	}
	return best, found
}
