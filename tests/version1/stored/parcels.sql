CREATE TABLE public.codes (
    _parent_id bigint NOT NULL,
    _index bigint NOT NULL,
    value text
);
CREATE TABLE public.document (
    _document bigint,
    depot text
);
CREATE TABLE public.parcels (
    _id bigint NOT NULL,
    _document bigint,
    no text,
    kg numeric
);
CREATE TABLE public.scans (
    _id bigint NOT NULL,
    _parent_id bigint,
    _index bigint,
    hub text
);
CREATE TABLE public.trips (
    ship_to text,
    ship_to_2 text
);
INSERT INTO public.codes VALUES (1, 1, 'in');
INSERT INTO public.codes VALUES (1, 2, 'out');
INSERT INTO public.document VALUES (1, 'north');
INSERT INTO public.parcels VALUES (1, 1, 'P1', 9.50);
INSERT INTO public.parcels VALUES (2, 1, 'P3', 100.00);
INSERT INTO public.scans VALUES (1, 1, 1, 'Ghent');
INSERT INTO public.scans VALUES (2, 2, 1, 'Lille');
INSERT INTO public.trips VALUES ('Oslo', 'Leith');
ALTER TABLE ONLY public.codes
    ADD CONSTRAINT codes_pkey PRIMARY KEY (_parent_id, _index);
ALTER TABLE ONLY public.parcels
    ADD CONSTRAINT parcels_pkey PRIMARY KEY (_id);
ALTER TABLE ONLY public.scans
    ADD CONSTRAINT scans_pkey PRIMARY KEY (_id);
CREATE INDEX document__document_idx ON public.document USING btree (_document);
CREATE INDEX parcels__document_idx ON public.parcels USING btree (_document);
CREATE INDEX parcels_no_idx ON public.parcels USING btree (no);
CREATE INDEX scans__parent_id_idx ON public.scans USING btree (_parent_id);
ALTER TABLE ONLY public.codes
    ADD CONSTRAINT codes__parent_id_fkey FOREIGN KEY (_parent_id) REFERENCES public.scans(_id);
ALTER TABLE ONLY public.scans
    ADD CONSTRAINT scans__parent_id_fkey FOREIGN KEY (_parent_id) REFERENCES public.parcels(_id);
