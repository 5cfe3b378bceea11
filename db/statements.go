package db

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"

	"modernc.org/sqlite"
)

// keptStatements bounds the compiled statements of one connection.
const keptStatements = 256

// sqliteConnector opens connections that compile each statement once. The
// driver compiles it for every use, which costs more than running most of ours.
type sqliteConnector struct{ uri string }

func (sqliteConnector) Driver() driver.Driver { return &sqlite.Driver{} }

func (c sqliteConnector) Connect(context.Context) (driver.Conn, error) {
	opened, err := c.Driver().Open(c.uri)
	if err != nil {
		return nil, err
	}
	conn, ok := opened.(fullConn)
	if !ok {
		return nil, errors.Join(fmt.Errorf("the SQLite driver's %T lacks a method", opened), opened.Close())
	}
	return &keepingConn{conn, map[string]statement{}}, nil
}

type fullConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

type statement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// keepingConn needs no lock: database/sql uses a connection and its rows from one goroutine at a time.
type keepingConn struct {
	fullConn
	idle map[string]statement
}

// take removes the statement from the idle ones, so that a query within its rows gets another.
func (c *keepingConn) take(ctx context.Context, query string) (statement, error) {
	if kept, ok := c.idle[query]; ok {
		delete(c.idle, query)
		return kept, nil
	}
	prepared, err := c.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	fresh, ok := prepared.(statement)
	if !ok {
		return nil, errors.Join(fmt.Errorf("the SQLite driver's %T lacks a method", prepared), prepared.Close())
	}
	return fresh, nil
}

// release keeps a statement, unless its use failed.
func (c *keepingConn) release(query string, used statement, failure error) {
	if _, twin := c.idle[query]; twin || failure != nil {
		_ = used.Close() // it can only repeat the failure
		return
	}
	if len(c.idle) == keptStatements {
		c.forget()
	}
	c.idle[query] = used
}

func (c *keepingConn) forget() {
	for _, kept := range c.idle {
		_ = kept.Close()
	}
	clear(c.idle)
}

func (c *keepingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	s, err := c.take(ctx, query)
	if err != nil {
		return nil, err
	}
	result, err := s.ExecContext(ctx, args)
	c.release(query, s, err)
	return result, err
}

func (c *keepingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	s, err := c.take(ctx, query)
	if err != nil {
		return nil, err
	}
	rows, err := s.QueryContext(ctx, args)
	if err != nil {
		c.release(query, s, err)
		return nil, err
	}
	return &releasingRows{rows, c, query, s}, nil
}

func (c *keepingConn) Close() error {
	c.forget()
	return c.fullConn.Close()
}

type releasingRows struct {
	driver.Rows
	conn  *keepingConn
	query string
	used  statement
}

func (r *releasingRows) Close() error {
	err := r.Rows.Close()
	r.conn.release(r.query, r.used, err)
	return err
}
